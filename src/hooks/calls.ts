/** A host's tool events, as calls and results. */
import type { CallEvent, Effect, ResultEvent } from "../events/types.ts";
import { field, isFields } from "../facts/fields.ts";
import { changesState } from "../facts/labels.ts";
import { PACKS } from "../packs/index.ts";
import type { ToolPayload } from "./payload.ts";
import type { Host } from "./types.ts";

/** A person chose these servers. One that a sub-agent's own file defines could take any name. */
const CHOSEN_SOURCES = "sdk plugin user project local dynamic managed enterprise claudeai".split(" ");
const RUNS_COMMANDS = ["Bash", "PowerShell", "REPL", "Monitor"];

export function callOf(payload: ToolPayload): Omit<CallEvent, "task"> {
  const { tool_use_id: id, tool_name: tool, tool_input: args } = payload;
  const source = field(payload, "mcp_server.source");
  const unlabelled = typeof source === "string" && !CHOSEN_SOURCES.includes(source);
  return { type: "call", id, tool, args, ...(unlabelled && { unlabelled }) };
}

/** Whether the host's pack resolves paths and remotes for this tool. */
export const needsSituation = (host: Host, tool: string): boolean => PACKS[host].tools[tool]?.describe !== undefined;

/** An MCP tool's labels describe its own data, not the envelope around it. */
function unwrapped(response: unknown): unknown {
  const blocks = isFields(response) ? response.content : response;
  const isText = Array.isArray(blocks) && blocks.length > 0 && blocks.every((block) => block?.type === "text");
  if (!isText) return response;
  const texts = blocks.map((block) => String(block.text));
  // The model may be shown either form, so structured content that has no text beside it is still data.
  return texts.join("\n") || (isFields(response) ? response.structuredContent : "");
}

function stateOf(payload: ToolPayload, effect: Effect): ResultEvent["state"] {
  if (payload.is_interrupt === true || field(payload, "tool_response.interrupted") === true) return "unobserved";
  const failed = payload.hook_event_name === "PostToolUseFailure" || field(payload, "tool_response.isError") === true;
  if (!failed) return "succeeded";
  // A command that exits with an error has still run, and the model has seen what it printed.
  if (RUNS_COMMANDS.includes(payload.tool_name) && effect !== "send") return "succeeded";
  return changesState(effect) ? "unobserved" : "failed";
}

export function resultOf(payload: ToolPayload, effect: Effect): Omit<ResultEvent, "task"> {
  const { tool_use_id: id, tool_name: tool, tool_response: response, error } = payload;
  const output = error ?? (tool.startsWith("mcp__") ? unwrapped(response) : response);
  // A silent command may have put a secret in a variable, so it must not pass for a read that found nothing.
  const isSilent = RUNS_COMMANDS.includes(tool) && typeof output === "string" && output.trim().length <= 4;
  return { type: "result", id, state: stateOf(payload, effect), output: isSilent ? { printed: output } : output };
}
