/** One chat message in plain terms. The vendors' shapes do not clash, so one reader takes them all. */
import { type ChainBuilder, outcomeOfError, type RecordedCall, type RecordedResult } from "../chain-builder.ts";
import {
  argumentsOf,
  decoded,
  type Fields,
  fieldsOf,
  invalid,
  isFields,
  nameOf,
  objectsOf,
  wordOf,
} from "../values.ts";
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
const ABOUT_A_TOOL = /tool|function/i;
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

function checkedActsOfPart(part: Fields): Act[] {
  const acts = actsOfPart(part);
  if (acts.length > 0) return acts;
  // Passing over what may be a call would report its chain as within the rules.
  const kind = nameOf(part.type) ?? Object.keys(part).find((key) => part[key] !== null && ABOUT_A_TOOL.test(key));
  if (kind && ABOUT_A_TOOL.test(kind)) throw unreadable(`a message part "${kind.slice(0, 60)}"`);
  return [];
}

const unreadable = (what: string): Error =>
  invalid(`${what} is in a form that chainbrake cannot read; convert the trace to chainbrake's events`);

/** A database may have stored the list as text, and some clients write its key in camel case. */
function listedCalls({ tool_calls, toolCalls }: Fields): Act[] {
  const calls = [decoded(tool_calls ?? toolCalls) || []].flat();
  if (!calls.every(isFields)) throw unreadable('"tool_calls"');
  return calls.map(callOf);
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
  const isOutput = role === "tool" || role === "function";
  const acts = isOutput
    ? objectsOf(content).flatMap(actsOfPart)
    : objectsOf([content].flat()).flatMap(checkedActsOfPart);
  if (isOutput && acts.length === 0) {
    acts.push(unflaggedResult(raw.tool_call_id ?? raw.toolCallId, raw.name, content));
  }
  for (const call of listedCalls(raw)) acts.push(call);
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
