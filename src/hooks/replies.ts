/** The guard's answers, in the form that a host obeys. */
import { messageOf } from "../errors.ts";
import { isFields } from "../facts/fields.ts";
import type { Answer } from "../guard/backend-types.ts";
import type { ToolPayload } from "./payload.ts";
import type { HookReply, Host } from "./types.ts";

const MAX_REASONS_SHOWN = 5;

export const permission = (event: string, permissionDecision: "ask" | "deny", reason: string): HookReply => ({
  hookSpecificOutput: { hookEventName: event, permissionDecision, permissionDecisionReason: reason },
});

/** Read by the person who is asked, and by the model where there is nobody to ask. */
export function question({ findings, approval }: Answer): string {
  const held = findings.filter(({ decision }) => decision === "require_approval").slice(0, MAX_REASONS_SHOWN);
  const reasons = held.map(({ code, message, causes }) => {
    const earlier = new Set(causes.flatMap(({ tool, fact }) => (tool ? `${tool} (${fact})` : [])));
    return `${code}: ${message}${earlier.size > 0 ? ` From: ${[...earlier].join(", ")}.` : ""}`;
  });
  return [`chainbrake holds this call until a person agrees (request ${approval?.id}).`, ...reasons].join("\n");
}

/** Keeps the shape, since Claude Code ignores a replacement that does not fit a built-in tool's schema. */
function blanked(value: unknown): unknown {
  if (typeof value === "string") return "";
  if (Array.isArray(value)) return [];
  if (!isFields(value)) return value;
  const entries = Object.entries(value);
  return Object.fromEntries(entries.map(([key, inner]) => [key, /^(?:type|mode)$/.test(key) ? inner : blanked(inner)]));
}

/** Keeps a result from the model. */
export function withhold(host: Host, payload: ToolPayload, reason: string): HookReply {
  if (host === "codex") return { decision: "block", reason };
  if (payload.hook_event_name !== "PostToolUse") return { continue: false, stopReason: reason };
  const updatedToolOutput = payload.tool_name.startsWith("mcp__") ? reason : blanked(payload.tool_response);
  return { decision: "block", reason, hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput } };
}

/** For a fault of the hook's own. An event that could not be read is taken for a call. */
export function refusalFor(event: unknown, reason: string): HookReply {
  const name = isFields(event) && typeof event.hook_event_name === "string" ? event.hook_event_name : "PreToolUse";
  if (name.startsWith("Pre")) return permission(name, "deny", reason);
  return name === "SessionStart" ? { continue: false, stopReason: reason } : { decision: "block", reason };
}

export const couldNotJudge = (error: unknown): string =>
  `chainbrake could not judge this, so it refuses. ${messageOf(error)}`;
