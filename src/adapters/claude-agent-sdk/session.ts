/** Claude Code's events, on a task that the application has declared. The command-line hook reads them the same way. */
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { CanUseTool, PermissionResult } from "@anthropic-ai/claude-agent-sdk";
import { stops } from "../../engine/findings.ts";
import type { Outcome } from "../../events/types.ts";
import type { Answer, CallOptions, CallRequest, Task } from "../../guard/types.ts";
import { callOf, needsSituation, resultOf } from "../../hooks/calls.ts";
import { type Payload, type ToolPayload, toToolPayload } from "../../hooks/payload.ts";
import { mentionsIn, promptOf } from "../../hooks/prompts.ts";
import { couldNotJudge, permission, withhold } from "../../hooks/replies.ts";
import type { HookReply } from "../../hooks/types.ts";
import { workspaceAt } from "../../hooks/workspace.ts";
import { type Admitted, abandon, admit, following, type Stopped, Verdicts } from "../shared/calls.ts";
import { firstResultIn } from "./history.ts";

const HOST = "claude-code";

interface Running extends Admitted {
  payload: ToolPayload;
  /** What `canUseTool` has already answered, so that a person is asked once. */
  answer?: PermissionResult;
}

/** The input that the application gives a call in place of the model's, or nothing if it refuses the call. */
type Amendment = unknown;

function requestOf(payload: ToolPayload): CallRequest {
  const { id, tool, unlabelled } = callOf(payload);
  const { tool_input: input, cwd } = payload;
  if (!needsSituation(HOST, tool)) return { id, tool, unlabelled, args: input };
  const remotes = "command" in input ? workspaceAt(cwd).remotes : undefined;
  return { id, tool, unlabelled, args: input, situation: { cwd, remotes } };
}

export class Session {
  /** The calls whose results the model must not see. */
  readonly withheld = new Set<string>();
  readonly #task: Task;
  readonly #canUseTool?: CanUseTool;
  readonly #options?: CallOptions;
  readonly #running = new Verdicts<Running>();
  /** For calls that are still being judged. */
  readonly #amendments = new Map<string, Amendment[]>();
  #firstResult?: Promise<string | undefined>;

  constructor(task: Task, canUseTool?: CanUseTool, options?: CallOptions) {
    this.#task = task;
    this.#canUseTool = canUseTool;
    this.#options = options;
  }

  /** The application declares its user's words. This adds what else arrives in that turn. */
  async prompt(payload: Payload): Promise<HookReply> {
    const { text = "", author } = promptOf(payload) ?? {};
    if (author) await this.#task.prompt(text, { author });
    const { files, resources } = mentionsIn(text, payload.cwd);
    const shown = (tool_name: string, tool_input: ToolPayload["tool_input"]) =>
      this.#recordRan({ ...payload, tool_name, tool_input, tool_use_id: `shown-${randomUUID()}` });
    if (files.length > 0) await shown("Read", { file_path: files });
    if (resources.length > 0) await shown("ReadMcpResource", { uri: resources });
    return {};
  }

  /**
   * Asks `canUseTool` from here. To answer "ask" would let any other hook say yes in the ledger's place, and "defer"
   * keeps only one call of a response and cannot resume a tool of an in-process server.
   */
  async beforeTool(payload: ToolPayload, signal: AbortSignal): Promise<HookReply> {
    const deny = (reason: string) => permission(payload.hook_event_name, "deny", reason);
    const verdict = await this.#admit(payload);
    if (verdict.allowed) return {};
    if (!verdict.approvalId || !this.#canUseTool) return deny(verdict.message);

    const { tool_name: tool, tool_input: input, tool_use_id: toolUseID, agent_id: agentID } = payload;
    const question = { signal, toolUseID, agentID, requestId: verdict.approvalId, decisionReason: verdict.message };
    const answer = await this.#canUseTool(tool, structuredClone(input), { ...question, suppressAlwaysAllowRule: true });
    signal.throwIfAborted();
    if (answer?.behavior !== "allow") {
      const reason = answer?.message ?? verdict.message;
      return answer?.interrupt ? { ...deny(reason), continue: false, stopReason: reason } : deny(reason);
    }
    if (answer.updatedInput && !isDeepStrictEqual(answer.updatedInput, input)) {
      return deny(`A person wants other arguments. Call ${tool} again with: ${JSON.stringify(answer.updatedInput)}`);
    }
    const again = await this.#admit(payload, answer);
    return again.allowed ? {} : deny(again.message);
  }

  /** A command inside a skill's text. Nobody can be asked about it, and no result is reported. */
  async beforeSkillCommand(payload: ToolPayload): Promise<HookReply> {
    const run = await this.#runOf(payload);
    const permit = await run.authorize(requestOf(payload));
    if (!permit.allowed) return permission(payload.hook_event_name, "deny", permit.message);
    await run.result(permit.id, "succeeded");
    return {};
  }

  async afterTool(payload: ToolPayload): Promise<HookReply> {
    const permit = this.#running.take(payload.tool_use_id)?.permit;
    const { state, output } = resultOf(payload, permit?.answer.effect ?? "send");
    const { decision, message } = await (permit
      ? permit[state === "succeeded" ? "succeed" : "fail"](output)
      : this.#recordRan(payload, state, output));
    return stops(decision) ? this.withhold(payload, message as string) : {};
  }

  withhold(payload: ToolPayload, reason: string): HookReply {
    this.withheld.add(payload.tool_use_id);
    return withhold(HOST, payload, reason);
  }

  async refused(callId: string): Promise<HookReply> {
    const running = this.#running.take(callId);
    if (running) await abandon(running);
    return {};
  }

  /** The SDK's own question about a call that the guard has allowed. An edited call is judged afresh. */
  async permit(canUseTool: CanUseTool, question: Parameters<CanUseTool>): ReturnType<CanUseTool> {
    const { toolUseID } = question[2];
    const running = this.#running.get(toolUseID);
    const answer = running?.answer ?? (await canUseTool(...question));
    if (!running || !answer) return answer;
    const input = answer.behavior === "allow" ? (answer.updatedInput ?? question[1]) : undefined;
    const message = await this.amend(toolUseID, input);
    return message ? { behavior: "deny", message } : answer;
  }

  /** Returns the reason if the amended call must not run. It does not throw, since the SDK would then run it. */
  async amend(callId: string, input: Amendment): Promise<string | undefined> {
    const running = this.#running.get(callId);
    if (!running) {
      this.#amendments.set(callId, [...(this.#amendments.get(callId) ?? []), input]);
      return undefined;
    }
    if (isDeepStrictEqual(input, running.payload.tool_input)) return undefined;
    try {
      await this.refused(callId);
      if (input === undefined) return undefined;
      const edited = toToolPayload({ ...running.payload, tool_input: input });
      const verdict = await this.#admit(edited, running.answer, `${running.permit.id}-edited`);
      return verdict.allowed ? undefined : verdict.message;
    } catch (error) {
      return couldNotJudge(error);
    }
  }

  /** For a PermissionRequest, which does not name its call. */
  async amendAsked(tool: string, asked: unknown, input: Amendment): Promise<string | undefined> {
    if (isDeepStrictEqual(input, asked)) return undefined;
    const [callId, ...others] = Array.from(this.#running.values(), ({ payload }) => payload)
      .filter(({ tool_name, tool_input }) => tool_name === tool && isDeepStrictEqual(tool_input, asked))
      .map(({ tool_use_id }) => tool_use_id);
    if (callId && others.length === 0) return this.amend(callId, input);
    return input === undefined ? undefined : `Call ${tool} again with: ${JSON.stringify(input)}`;
  }

  async #admit(payload: ToolPayload, answer?: PermissionResult, id = payload.tool_use_id): Promise<Admitted | Stopped> {
    const caller = { task: this.#task, run: await this.#runOf(payload) };
    this.#firstResult ??= firstResultIn(payload.transcript_path);
    const after = following(await this.#firstResult);
    const verdict = await admit(caller, { ...requestOf(payload), id, after }, this.#options);
    if (!verdict.allowed) return verdict;
    this.#running.set(payload.tool_use_id, { ...verdict, payload, answer });
    const amendments = this.#amendments.get(payload.tool_use_id) ?? [];
    this.#amendments.delete(payload.tool_use_id);
    for (const input of amendments) {
      const message = await this.amend(payload.tool_use_id, input);
      if (message) return { allowed: false, message };
    }
    return verdict;
  }

  async #recordRan(payload: ToolPayload, state: Outcome = "succeeded", output?: unknown): Promise<Answer> {
    const run = await this.#runOf(payload);
    await run.recordRan(requestOf(payload));
    return run.result(payload.tool_use_id, state, output);
  }

  /** A sub-agent is delegated to before each call, because its parent can message it at any time. */
  #runOf({ agent_id }: Payload): Task | Promise<Task> {
    return agent_id ? this.#task.delegate({ run: `agent-${agent_id}` }) : this.#task;
  }
}
