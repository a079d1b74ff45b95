/** The application's hooks run beside the guard's, and could otherwise undo its answers. */
import type { HookCallback, SyncHookJSONOutput } from "@anthropic-ai/claude-agent-sdk";
import type { Session } from "./session.ts";

export const WATCHED_EVENTS = ["PreToolUse", "PermissionRequest", "PostToolUse"] as const;

/** A call that the hook edits is judged again, one that it refuses is freed, and a withheld result stays so. */
export function watched(session: Session, hook: HookCallback): HookCallback {
  return async (event, ...rest) => {
    const reply = (await hook(event, ...rest)) as SyncHookJSONOutput;
    const own = reply?.hookSpecificOutput;

    if (event.hook_event_name === "PostToolUse" && session.withheld.has(event.tool_use_id)) {
      return { ...reply, hookSpecificOutput: undefined };
    }
    if (event.hook_event_name === "PreToolUse" && own?.hookEventName === "PreToolUse") {
      const isRefused = own.permissionDecision === "deny";
      if (!isRefused && !own.updatedInput) return reply;
      const reason = await session.amend(event.tool_use_id, isRefused ? undefined : own.updatedInput);
      const refusal = { ...own, permissionDecision: "deny" as const, permissionDecisionReason: reason };
      return reason ? { ...reply, hookSpecificOutput: refusal } : reply;
    }
    if (event.hook_event_name === "PermissionRequest" && own?.hookEventName === "PermissionRequest") {
      const input = own.decision.behavior === "allow" ? (own.decision.updatedInput ?? event.tool_input) : undefined;
      const message = await session.amendAsked(event.tool_name, event.tool_input, input);
      return message ? { ...reply, hookSpecificOutput: { ...own, decision: { behavior: "deny", message } } } : reply;
    }
    return reply;
  };
}
