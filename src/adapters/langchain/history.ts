/** Reads a graph's state, which holds its messages or is the list of them. */
import { AIMessage, type ToolCall, ToolMessage } from "@langchain/core/messages";
import { isFields } from "../../facts/fields.ts";

function messagesIn(state: unknown): unknown[] {
  const messages = isFields(state) ? state.messages : state;
  return Array.isArray(messages) ? messages : [];
}

/** The calls of the model's last response. */
export const proposedIn = (state: unknown): ToolCall[] =>
  messagesIn(state).findLast(AIMessage.isInstance)?.tool_calls ?? [];

/** Errors and structured answers are tool messages too, for calls that the guard may never have seen. */
export function firstResultIn(state: unknown, tools: ReadonlySet<string>): string | undefined {
  const isResult = (message: unknown): message is ToolMessage =>
    ToolMessage.isInstance(message) &&
    message.status !== "error" &&
    (tools.size === 0 || tools.has(message.name ?? ""));
  return messagesIn(state).find(isResult)?.tool_call_id;
}
