/** A host's session, as a task of the guard. */
import { randomUUID } from "node:crypto";
import { ChainbrakeError } from "../errors.ts";
import type { CallEvent, ChainEvent, Situation, Workspace } from "../events/types.ts";
import type { Answer, Backend, SubmitOptions } from "../guard/backend-types.ts";
import { EARLIER_CONVERSATION } from "../packs/types.ts";
import { needsSituation } from "./calls.ts";
import type { Payload } from "./payload.ts";
import type { Host, Notes } from "./types.ts";
import { worktreesOf } from "./workspace.ts";

export interface HookOptions {
  host: Host;
  backend: Backend;
  tenant: string;
  notes: Notes;
  principal?: string;
  workspaceAt(cwd: string): Workspace;
  /** Tells the model where a person can answer this request. */
  whereToApprove(id: string): string;
}

type Untasked<Event> = Event extends unknown ? Omit<Event, "task"> : never;

export class Conversation {
  readonly #options: HookOptions;
  readonly #payload: Payload;
  readonly #declaration: NonNullable<SubmitOptions["declare"]>;
  readonly #present: Situation;
  #task: string;

  constructor(options: HookOptions, payload: Payload) {
    const { host, principal, notes, workspaceAt } = options;
    this.#options = options;
    this.#payload = payload;
    const workspace = workspaceAt(payload.cwd);
    this.#declaration = { host: "hook", agent: host, principal, workspace };
    const { remotes, sealed, root } = workspace;
    this.#present = { remotes, protected: workspace.protected, sealed, worktrees: worktreesOf(root) };
    this.#task = notes.get(`task ${payload.session_id}`) ?? payload.session_id;
  }

  /** Any event may be the first, so each can declare the task. */
  submit(event: Untasked<ChainEvent>, ran?: SubmitOptions["ran"]): Promise<Answer> {
    const { backend, tenant } = this.#options;
    return backend.submit(tenant, { ...event, task: this.#task }, { declare: this.#declaration, ran });
  }

  /** A sub-agent is delegated to before each call, because its parent can message it at any time. */
  async call(call: Untasked<CallEvent>, ran?: SubmitOptions["ran"], cwd = this.#payload.cwd): Promise<Answer> {
    const { agent_id } = this.#payload;
    const run = agent_id && `agent-${agent_id}`;
    if (run) await this.submit({ type: "delegate", run });
    const situation = needsSituation(this.#options.host, call.tool) ? { ...this.#present, cwd } : undefined;
    return this.submit({ ...call, situation, run }, ran);
  }

  /** Records what the host showed the model without a tool event. */
  async shown(tool: string, args: CallEvent["args"]): Promise<void> {
    const id = `shown-${randomUUID()}`;
    await this.call({ type: "call", id, tool, args }, {});
    await this.submit({ type: "result", id, state: "succeeded" });
  }

  async start(source: unknown): Promise<void> {
    const isNew = await this.#declare();
    // A fork does not say what it copies, and a session from before the hook was installed has no record.
    if (isNew && source !== "startup" && source !== "clear") await this.shown(EARLIER_CONVERSATION, {});
    if (isNew || source !== "clear") return;
    const { session_id } = this.#payload;
    this.#task = `${session_id}-${randomUUID().slice(0, 8)}`;
    this.#options.notes.set(`task ${session_id}`, this.#task);
    await this.#declare();
  }

  /** Whether the task was not yet on record. */
  async #declare(): Promise<boolean> {
    const { backend, tenant } = this.#options;
    try {
      return !(await backend.submit(tenant, { ...this.#declaration, type: "task", task: this.#task })).repeat;
    } catch (error) {
      // The workspace has changed since, and the first declaration stands.
      if (error instanceof ChainbrakeError && error.code === "CONFLICT") return false;
      throw error;
    }
  }
}
