/** Stands in for a provider's model, and takes its turns from a list. */
import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import type { Turn } from "../support/shop.ts";

for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"]) {
  delete process.env[name];
}

export function scriptedModel(turns: Turn[]) {
  function next(): AIMessage {
    model.respond(next);
    const turn = turns.shift() ?? "Done.";
    if (typeof turn === "string") return new AIMessage(turn);
    return new AIMessage({ content: "", tool_calls: turn.map(({ id, tool, args }) => ({ id, name: tool, args })) });
  }
  const model = fakeModel().respond(next);
  return model;
}
