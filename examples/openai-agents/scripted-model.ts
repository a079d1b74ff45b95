/** Stands in for a provider's model, and takes its turns from a list. */
import { setTracingDisabled } from "@openai/agents-core";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents-core/testing";
import type { Turn } from "../support/shop.ts";

setTracingDisabled(true);

export function scriptedModel(turns: Turn[]): ScriptedModel {
  const next = modelResponder(() => {
    model.enqueue(next);
    const turn = turns.shift() ?? "Done.";
    if (typeof turn === "string") return [assistantMessage(turn)];
    return turn.map(({ id, tool, args }) => functionCall(tool, args, { callId: id }));
  });
  const model = new ScriptedModel([next]);
  return model;
}
