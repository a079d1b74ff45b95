/** Translates one event of a coding agent for the guard, and the guard's answer back. It holds no rule. */
import { stops } from "../engine/findings.ts";
import type { Effect } from "../events/types.ts";
import type { Answer } from "../guard/backend-types.ts";
import { callOf, resultOf } from "./calls.ts";
import { Conversation, type HookOptions } from "./conversation.ts";
import { type Payload, type ToolPayload, textAt, toPayload, toToolPayload } from "./payload.ts";
import { mentionsIn, promptOf } from "./prompts.ts";
import { permission, question, withhold } from "./replies.ts";
import type { HookReply } from "./types.ts";

type Handler = (conversation: Conversation, payload: Payload, options: HookOptions) => Promise<HookReply>;

/** By the time of a call's result, the host may report another directory and amended arguments. */
interface CallNote {
  cwd: string;
  /** Set if the call was allowed, and so is on record as running. */
  effect?: Effect;
  /** Set if the host's user was asked. */
  asked?: boolean;
}

const noteKey = ({ session_id, tool_use_id }: ToolPayload): string => `call ${session_id} ${tool_use_id}`;

function takeNote({ notes }: HookOptions, payload: ToolPayload): CallNote | undefined {
  const note = notes.get(noteKey(payload));
  notes.delete(noteKey(payload));
  return note === undefined ? undefined : JSON.parse(note);
}

function reasonOf({ whereToApprove }: HookOptions, { message, approval }: Answer): string {
  return `chainbrake: ${message}${approval?.status === "pending" ? `\n${whereToApprove(approval.id)}` : ""}`;
}

const sessionStart: Handler = async (conversation, { source = "startup" }) => {
  await conversation.start(source);
  return {};
};

const userPrompt: Handler = async (conversation, payload, options) => {
  const prompt = promptOf(payload);
  if (!prompt) return {};
  const answer = await conversation.submit(prompt);
  if (stops(answer.decision)) return { decision: "block", reason: reasonOf(options, answer) };
  if (options.host !== "claude-code") return {};
  const { files, resources } = mentionsIn(prompt.text, payload.cwd);
  if (files.length > 0) await conversation.shown("Read", { file_path: files });
  if (resources.length > 0) await conversation.shown("ReadMcpResource", { uri: resources });
  return {};
};

const beforeTool: Handler = async (conversation, given, options) => {
  const payload = toToolPayload(given);
  const { cwd } = payload;
  const answer = await conversation.call(callOf(payload));
  const note = (more: Partial<CallNote>) => options.notes.set(noteKey(payload), JSON.stringify({ cwd, ...more }));
  if (!stops(answer.decision)) {
    note({ effect: answer.effect });
    return {};
  }
  // Codex takes "ask" for no objection, and the user at hand cannot answer for an approver group.
  const { status, approvers = [] } = answer.approval ?? {};
  const asked = options.host === "claude-code" && status === "pending" && approvers.length === 0;
  if (!asked) return permission("PreToolUse", "deny", reasonOf(options, answer));
  note({ asked });
  return permission("PreToolUse", "ask", question(answer));
};

/** A command inside a skill's text. The host cannot ask about it, and reports no result. */
const beforeSkillCommand: Handler = async (conversation, given, options) => {
  const call = callOf(toToolPayload(given));
  const answer = await conversation.call(call);
  if (stops(answer.decision)) return permission(given.hook_event_name, "deny", reasonOf(options, answer));
  await conversation.submit({ type: "result", id: call.id, state: "succeeded" });
  return {};
};

const afterTool: Handler = async (conversation, given, options) => {
  const payload = toToolPayload(given);
  const note = takeNote(options, payload);
  // The user's yes to a question shows only here. Any other call that ran unallowed is recorded as that.
  const by = note?.asked ? (options.principal ?? "user") : undefined;
  const { effect = "send" } = note?.effect ? note : await conversation.call(callOf(payload), { by }, note?.cwd);
  const answer = await conversation.submit(resultOf(payload, effect));
  return stops(answer.decision) ? withhold(options.host, payload, reasonOf(options, answer)) : {};
};

/** The only refusal that a host reports. After any other, the call keeps its reservation: it may have run. */
const refusedByHost: Handler = async (conversation, given, options) => {
  const payload = toToolPayload(given);
  const wasAllowed = takeNote(options, payload)?.effect !== undefined;
  if (wasAllowed) await conversation.submit({ type: "result", id: payload.tool_use_id, state: "denied" });
  return {};
};

const HANDLERS = new Map<string, Handler>([
  ["SessionStart", sessionStart],
  ["UserPromptSubmit", userPrompt],
  ["PreToolUse", beforeTool],
  ["PreSkillShellCommand", beforeSkillCommand],
  ["PostToolUse", afterTool],
  ["PostToolUseFailure", afterTool],
  ["PermissionDenied", refusedByHost],
]);

export const HANDLED_EVENTS: readonly string[] = [...HANDLERS.keys()];

export const isHandled = (event: unknown): boolean => HANDLERS.has(textAt(event, "hook_event_name"));

/** If this rejects, the caller must refuse: see `refusalFor`. */
export async function handleHookEvent(options: HookOptions, event: unknown): Promise<HookReply> {
  const payload = toPayload(event);
  const handler = HANDLERS.get(payload.hook_event_name);
  return handler ? handler(new Conversation(options, payload), payload, options) : {};
}
