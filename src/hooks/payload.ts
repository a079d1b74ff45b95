/** The event that a host gives its hook. Hosts add fields often, so only those that are used are checked. */
import { randomUUID } from "node:crypto";
import { ChainbrakeError } from "../errors.ts";
import { type Fields, isFields } from "../facts/fields.ts";

export interface Payload extends Fields {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  /** Only inside a sub-agent. */
  agent_id?: string;
}

export interface ToolPayload extends Payload {
  tool_name: string;
  tool_use_id: string;
  tool_input: Fields;
}

export const invalidEvent = (problem: string): ChainbrakeError =>
  new ChainbrakeError("INVALID_EVENT", `The hook's event ${problem}.`);

export function textAt(event: unknown, key: string): string {
  if (!isFields(event)) throw invalidEvent("is not a JSON object");
  const value = event[key];
  if (typeof value !== "string" || value === "") throw invalidEvent(`needs \`${key}\`, as text`);
  return value;
}

export function toPayload(event: unknown): Payload {
  const [hook_event_name, session_id] = [textAt(event, "hook_event_name"), textAt(event, "session_id")];
  const fields = event as Fields;
  const agent_id = fields.agent_id ? textAt(event, "agent_id") : undefined;
  return { ...fields, hook_event_name, session_id, agent_id, cwd: fields.cwd ? textAt(event, "cwd") : process.cwd() };
}

export function toToolPayload(payload: Payload): ToolPayload {
  const { tool_input } = payload;
  const tool_name = textAt(payload, "tool_name");
  if (!isFields(tool_input)) throw invalidEvent("needs `tool_input`, as an object");
  // Without an id a result cannot find its call, so it is recorded as a further one.
  const tool_use_id = payload.tool_use_id === undefined ? randomUUID() : textAt(payload, "tool_use_id");
  return { ...payload, tool_name, tool_input, tool_use_id };
}
