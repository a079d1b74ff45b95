/** What a span's attributes say, under the GenAI and OpenInference conventions and their common dialects. */
import { outcomeOfError, type RecordedCall, type RecordedResult } from "../chain-builder.ts";
import { outputOf } from "../formats/content.ts";
import { type Message, messageOf } from "../formats/message.ts";
import { argumentsOf, decoded, type Fields, fieldsOf, isFields, nameOf, objectsOf, wordOf } from "../values.ts";
import type { Span } from "./span.ts";

export type Kind = "tool" | "agent" | "model";

const NAME = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"];
const CALL_ID = ["gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id"];
const ARGUMENTS = [
  "gen_ai.tool.call.arguments",
  "gen_ai.tool.args",
  "gen_ai.tool.arguments",
  "gcp.vertex.agent.tool_call_args",
  "tool_arguments",
  "ai.toolCall.args",
  "input.value",
];
const RESULT = [
  "gen_ai.tool.call.result",
  "gen_ai.output",
  "gcp.vertex.agent.tool_response",
  "tool_response",
  "ai.toolCall.result",
  "output.value",
];
const MODEL_OPERATION = /^(?:llm|chat|generate_content|text_completion|call_llm)$/;
const MODEL_ATTRIBUTE = /^(?:gen_ai\.(?:system$|prompt|input\.)|llm\.(?:in|out)put_messages)/;

function first(span: Span, names: readonly string[]): unknown {
  return names.map((name) => span.attributes.get(name)).find((value) => value !== undefined);
}

function eventValue(span: Span, event: string, attribute: string): unknown {
  return span.events.find(({ name }) => name === event)?.attributes.get(attribute);
}

export function kindOf(span: Span): Kind | undefined {
  const declared = ["openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind"].map(
    (name) => nameOf(span.attributes.get(name))?.toLowerCase() ?? "",
  );
  const tool = first(span, NAME);
  // Google's ADK sums up parallel calls in one more tool span.
  if (wordOf(tool).startsWith("(merged")) return undefined;
  if (declared.includes("tool") || declared.includes("execute_tool")) return "tool";
  if (declared.includes("agent") || declared.includes("invoke_agent")) return "agent";
  if (declared.some((name) => MODEL_OPERATION.test(name))) return "model";
  if (tool !== undefined) return "tool";
  return span.attributes.keys().some((name) => MODEL_ATTRIBUTE.test(name)) ? "model" : undefined;
}

export function conversationOf(span: Span): string | undefined {
  return nameOf(first(span, ["gen_ai.conversation.id", "session.id"]));
}

/** A Python call may be recorded as `{args, kwargs}`; the tool's parameters name the positional ones. */
function namedArguments(args: Fields | null, span: Span): Fields | null {
  if (!args || !Array.isArray(args.args) || !isFields(args.kwargs)) return args;
  const parameters = fieldsOf(decoded(span.attributes.get("tool.parameters")));
  const names = Object.keys(isFields(parameters.properties) ? parameters.properties : parameters);
  if (args.args.length > names.length) return null;
  return { ...Object.fromEntries(args.args.map((value, index) => [names[index], value])), ...args.kwargs };
}

export function callOf(span: Span): RecordedCall {
  return {
    id: nameOf(first(span, CALL_ID)),
    tool: nameOf(first(span, NAME)) ?? nameOf(span.name.replace(/^execute_tool /, "")),
    args: namedArguments(
      argumentsOf(first(span, ARGUMENTS) ?? eventValue(span, "gen_ai.tool.message", "content")),
      span,
    ),
  };
}

export function resultOf(span: Span): RecordedResult {
  const recorded = first(span, RESULT) ?? eventValue(span, "gen_ai.choice", "message");
  const { content, isError } = fieldsOf(decoded(recorded));
  const output = typeof isError === "boolean" ? outputOf(content) : recorded;
  if (span.error !== undefined || isError === true) {
    return { state: outcomeOfError([span.error, output]), output: output ?? (span.error || undefined) };
  }
  return { state: span.end === undefined && output === undefined ? "unobserved" : "succeeded", output };
}

/** The list that attributes named `prefix.0.…`, `prefix.1.…` spell out. */
function listUnder(attributes: Map<string, unknown>, prefix: string): Map<string, unknown>[] {
  const items = new Map<number, Map<string, unknown>>();
  for (const [name, value] of attributes) {
    const [, index, rest] = (name.startsWith(prefix) && /^\.(\d+)\.(.+)/.exec(name.slice(prefix.length))) || [];
    if (rest === undefined) continue;
    const item = items.get(Number(index)) ?? new Map();
    items.set(Number(index), item.set(rest.replace(/^(?:message|message_content|tool_call)\./, ""), value));
  }
  return [...items].sort(([left], [right]) => left - right).map(([, item]) => item);
}

function spelledOut(span: Span, prefix: string): Fields[] {
  return listUnder(span.attributes, prefix).map((message) => ({
    role: message.get("role") ?? "assistant",
    content: message.get("content") ?? listUnder(message, "contents").map((part) => Object.fromEntries(part)),
    tool_call_id: message.get("tool_call_id"),
    tool_calls: listUnder(message, "tool_calls").map((call) => ({
      id: call.get("id"),
      name: call.get("function.name") ?? call.get("name"),
      arguments: call.get("function.arguments") ?? call.get("arguments"),
    })),
  }));
}

function firstRecorded(...dialects: Fields[][]): Message[] {
  return (dialects.find((messages) => messages.length > 0) ?? []).map(messageOf);
}

/** What the model was shown. */
export function inputOf(span: Span): Message[] {
  const request = fieldsOf(decoded(span.attributes.get("gcp.vertex.agent.llm_request")));
  const system =
    decoded(span.attributes.get("gen_ai.system_instructions")) ?? fieldsOf(request.config).system_instruction;
  const messages = firstRecorded(
    objectsOf(decoded(span.attributes.get("gen_ai.input.messages"))),
    spelledOut(span, "llm.input_messages"),
    spelledOut(span, "gen_ai.prompt"),
    objectsOf(request.contents),
    span.events.flatMap(({ name, attributes }) => {
      const role = /^gen_ai\.(system|user)\.message$/.exec(wordOf(name))?.[1];
      const content = attributes.get("content");
      return role ? [{ role, content: Array.isArray(decoded(content)) ? decoded(content) : content }] : [];
    }),
  );
  return system ? [messageOf({ role: "system", content: system }), ...messages] : messages;
}

/** What the model answered. */
export function replyOf(span: Span): Message[] {
  return firstRecorded(
    objectsOf(decoded(span.attributes.get("gen_ai.output.messages"))),
    spelledOut(span, "llm.output_messages"),
    spelledOut(span, "gen_ai.completion"),
    objectsOf([fieldsOf(decoded(span.attributes.get("gcp.vertex.agent.llm_response"))).content]),
  );
}

/** The request that an agent span records as plain text. */
export function requestOf(span: Span): string | undefined {
  const input = decoded(span.attributes.get("input.value"));
  return typeof input === "string" ? input : nameOf(fieldsOf(input).task);
}
