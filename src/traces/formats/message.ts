/** One chat message in plain terms. The vendors' shapes do not clash, so one reader takes them all. */
import { type ChainBuilder, outcomeOfError, type RecordedCall, type RecordedResult } from "../chain-builder.ts";
import { argumentsOf, type Fields, fieldsOf, nameOf, objectsOf, wordOf } from "../values.ts";
import { outputOf, textsOf } from "./content.ts";

export interface Message {
  role: string;
  /** The user's or operator's own words. */
  words: string[];
  acts: ({ call: RecordedCall } | { result: RecordedResult })[];
  /** The Responses API lists each call of a turn as an item of its own. */
  continuesTurn?: boolean;
}

type Act = Message["acts"][number];

const PROMPT_ROLES = new Set(["user", "human", "system", "developer"]);
const CALL_PART = /^(?:(?:server_|mcp_)?tool_use|tool[_-]call)$/;
const RESULT_PART = /tool[_-]result$|^tool_call_response$/;
const REFUSAL = /^(?:The user doesn't want to (?:proceed|take this action)|Permission to use \S+ .*been denied)/;
const INTERRUPTION = /^\[Request interrupted/;

/** Hosts add reminders to the user's turn. What they quote may fake a closing tag, so only the last one counts. */
function withoutReminders(text: string): string {
  const start = text.indexOf("<system-reminder>");
  if (start < 0) return text;
  const closing = "</system-reminder>";
  const end = text.lastIndexOf(closing);
  return text.slice(0, start) + (end > start ? text.slice(end + closing.length) : "");
}

function callOf(part: Fields): Act {
  const inner = { ...part, ...fieldsOf(part.function ?? part.custom) };
  return {
    call: {
      id: nameOf(part.call_id ?? part.id ?? part.toolCallId),
      tool: nameOf(inner.name ?? inner.toolName),
      args: argumentsOf(inner.arguments ?? inner.input ?? inner.args),
    },
  };
}

/** Where a format has no flag for an error, its first word is the only sign. */
function unflaggedResult(id: unknown, tool: unknown, content: unknown): Act {
  const output = outputOf(content);
  const state = typeof output === "string" && /^Error\b/.test(output) ? outcomeOfError(output) : "succeeded";
  return { result: { id: nameOf(id), tool: nameOf(tool), state, output } };
}

function resultOf(part: Fields): Act {
  const id = nameOf(part.tool_use_id ?? part.id ?? part.toolCallId);
  const output = outputOf(part.content ?? part.response ?? part.result ?? part.output);
  if (!part.is_error && !wordOf(fieldsOf(output).type).endsWith("_error")) {
    return { result: { id, state: "succeeded", output } };
  }
  if (typeof output === "string" && REFUSAL.test(output)) return { result: { id, state: "denied" } };
  const interrupted = typeof output === "string" && INTERRUPTION.test(output);
  return { result: { id, state: interrupted ? "unobserved" : outcomeOfError(output), output } };
}

function actsOfPart(part: Fields): Act[] {
  const type = wordOf(part.type);
  if (CALL_PART.test(type)) return [callOf(part)];
  if (RESULT_PART.test(type)) return [resultOf(part)];
  const call = part.function_call ?? part.functionCall;
  if (call) return [callOf(fieldsOf(call))];
  const { id, name, response } = fieldsOf(part.function_response ?? part.functionResponse);
  return name === undefined ? [] : [unflaggedResult(id, name, response)];
}

/** An item of the Responses API that is a call, hosted or not, or a call's output. */
function actsOfItem(item: Fields, type: string): Act[] {
  if (type.endsWith("_call_output")) return [unflaggedResult(item.call_id, undefined, item.output)];
  if (!type.endsWith("_call")) return [];
  const call = callOf({ name: type.slice(0, -"_call".length), input: item.action, ...item });
  if (item.call_id !== undefined || item.status === "in_progress") return [call];
  const state = item.error || item.status === "failed" ? outcomeOfError(item.error) : "succeeded";
  return [call, { result: { id: nameOf(item.id), state, output: item.error ?? item.output ?? undefined } }];
}

export function isMessage(value: unknown): boolean {
  const { role, type } = fieldsOf(value);
  return typeof role === "string" || /^(?:reasoning|\w+_call(?:_output)?)$/.test(wordOf(type));
}

export function messageOf(raw: Fields): Message {
  if (typeof raw.role !== "string") {
    return { role: "assistant", words: [], acts: actsOfItem(raw, wordOf(raw.type)), continuesTurn: true };
  }
  const { role } = raw;
  const content = raw.content ?? raw.parts;
  const acts = objectsOf(content).flatMap(actsOfPart);
  if ((role === "tool" || role === "function") && acts.length === 0) {
    acts.push(unflaggedResult(raw.tool_call_id, raw.name, content));
  }
  for (const call of objectsOf(raw.tool_calls)) acts.push(callOf(call));
  if (raw.function_call) acts.push(callOf(fieldsOf(raw.function_call)));
  return { role, words: PROMPT_ROLES.has(role) ? textsOf(content).map(withoutReminders) : [], acts };
}

export function addMessage(chain: ChainBuilder, { words, acts, continuesTurn }: Message, run?: string): void {
  let turnIsOpen = continuesTurn && !chain.turnHasResults(run);
  for (const act of acts) {
    if ("call" in act) {
      if (!turnIsOpen) chain.startTurn(run);
      chain.call(act.call, run);
    } else chain.result(act.result, run);
    // A hosted tool answers within the message, and the calls after it have seen that answer.
    turnIsOpen = "call" in act;
  }
  chain.prompt(words.join("\n"));
}
