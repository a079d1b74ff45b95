/** The Claude Agent SDK. Hooks enforce, since `allowedTools` and `bypassPermissions` skip `canUseTool`. */
import type { HookCallback, HookEvent, HookJSONOutput, Options } from "@anthropic-ai/claude-agent-sdk";
import { ChainbrakeError } from "../errors.ts";
import type { CallOptions, Task } from "../guard/types.ts";
import { type Payload, toPayload, toToolPayload } from "../hooks/payload.ts";
import { couldNotJudge, refusalFor } from "../hooks/replies.ts";
import type { HookReply } from "../hooks/types.ts";
import { collidingServers } from "../packs/server-names.ts";
import { WATCHED_EVENTS, watched } from "./claude-agent-sdk/own-hooks.ts";
import { Session } from "./claude-agent-sdk/session.ts";
import { checkTask } from "./shared/calls.ts";

export { workspaceAt } from "../hooks/workspace.ts";

/** A hook may be waiting for a person. */
const HOOK_TIMEOUT_SECONDS = 24 * 60 * 60;

type Handler = (session: Session, payload: Payload, signal: AbortSignal) => Promise<HookReply>;

const HANDLERS = {
  UserPromptSubmit: (session, payload) => session.prompt(payload),
  PreToolUse: (session, payload, signal) => session.beforeTool(toToolPayload(payload), signal),
  PreSkillShellCommand: (session, payload) => session.beforeSkillCommand(toToolPayload(payload)),
  PostToolUse: (session, payload) => session.afterTool(toToolPayload(payload)),
  PostToolUseFailure: (session, payload) => session.afterTool(toToolPayload(payload)),
  PermissionDenied: (session, payload) => session.refused(toToolPayload(payload).tool_use_id),
} satisfies { [Event in HookEvent]?: Handler };

/** A hook that throws after a call would still let the model see the result. */
function hookFor(session: Session, handler: Handler): HookCallback {
  return async (event, _id, { signal }) => {
    const payload = toPayload(event);
    try {
      return (await handler(session, payload, signal)) as HookJSONOutput;
    } catch (error) {
      const reason = couldNotJudge(error);
      const hasRun = event.hook_event_name.startsWith("Post");
      const reply = hasRun ? session.withhold(toToolPayload(payload), reason) : refusalFor(event, reason);
      return reply as HookJSONOutput;
    }
  };
}

/**
 * Returns the options of a query with the guard added. It covers built-in tools, MCP servers and sub-agents.
 *
 * @example
 * query({ prompt, options: guardOptions(task, { mcpServers, allowedTools }) });
 */
export function guardOptions(task: Task, options: Options = {}, callOptions?: CallOptions): Options {
  checkTask(task);
  const [first, second] = collidingServers(Object.keys(options.mcpServers ?? {})) ?? [];
  const collision = `The tools of the MCP servers "${first}" and "${second}" cannot be told apart. Rename one.`;
  if (first) throw new ChainbrakeError("INVALID_USAGE", collision);

  const { canUseTool } = options;
  const session = new Session(task, canUseTool, callOptions);
  const hooks = { ...options.hooks };
  for (const event of WATCHED_EVENTS.filter((event) => hooks[event])) {
    hooks[event] = hooks[event]?.map((own) => ({ ...own, hooks: own.hooks.map((hook) => watched(session, hook)) }));
  }
  for (const [event, handler] of Object.entries(HANDLERS) as [HookEvent, Handler][]) {
    const own = { hooks: [hookFor(session, handler)], onFailure: "block" as const, timeout: HOOK_TIMEOUT_SECONDS };
    // Last, so that no other replacement of a result follows the guard's.
    hooks[event] = [...(hooks[event] ?? []), own];
  }
  return { ...options, hooks, canUseTool: canUseTool && ((...question) => session.permit(canUseTool, question)) };
}
