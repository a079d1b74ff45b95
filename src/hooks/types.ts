export const HOSTS = ["claude-code", "codex"] as const;
export type Host = (typeof HOSTS)[number];

/** What a hook prints. `{}` is no objection: "allow" would skip the host's own permission prompt. */
export interface HookReply {
  continue?: false;
  stopReason?: string;
  decision?: "block";
  reason?: string;
  hookSpecificOutput?:
    | { hookEventName: string; permissionDecision: "ask" | "deny"; permissionDecisionReason: string }
    | { hookEventName: "PostToolUse"; updatedToolOutput: unknown };
}

/** What one event leaves for a later one. A `Map` will do where they share a process. */
export interface Notes {
  get(key: string): string | undefined;
  set(key: string, value: string): unknown;
  delete(key: string): unknown;
}
