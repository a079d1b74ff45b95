/** The library's public API: `Guard` and `Task`, over any `Backend`. */
import type { Step } from "../engine/types.ts";
import type { CallEvent, ChainEvent, DelegateEvent, Outcome, TaskEvent } from "../events/types.ts";
import type { Store } from "../ledger/types.ts";
import type {
  Answer,
  Approval,
  ApprovalQuery,
  Backend,
  LiveOptions,
  LocalBackend,
  Reconciliation,
  Review,
  SubmitOptions,
  Suspended,
  SuspensionOrder,
  UnobservedCall,
} from "./backend-types.ts";

export type * from "./backend-types.ts";

export interface GuardOptions extends LiveOptions {
  /** A policy file, several that combine, or the same content as an object. */
  policy: string | readonly string[] | object;
  /** Default: a store in memory, which ends with the process. Required if the policy keeps anything across tasks. */
  store?: Store;
  /** Default: `default`. */
  tenant?: string;
  /** Reloads the policy files when they change. */
  watch?: boolean;
}

export interface Guard<B extends Backend = Backend> {
  readonly backend: B;
  readonly tenant: string;
  /** The same guard, for another tenant. */
  forTenant(tenant: string): Guard<B>;
  /** Declares a task. Declaring the same `id` again with the same options is harmless, so a restart may do it. */
  startTask(options?: TaskOptions): Promise<Task>;
  /** A task that is already declared. If it is not, none of its calls runs. */
  task(id: string, run?: string): Task;
  /** Continues the chain that `task.handle()` was taken from, in any process on the same ledger. */
  resumeTask(handle: string): Promise<Task>;
  /** Judges and records one event. */
  submit(event: ChainEvent, options?: SubmitOptions): Promise<Answer>;

  approvals: {
    list(query?: Omit<ApprovalQuery, "tenant">): Promise<Approval[]>;
    get(id: string): Promise<Approval>;
    approve(id: string, review: Omit<Review, "decision">): Promise<Approval>;
    reject(id: string, review: Pick<Review, "by" | "note">): Promise<Approval>;
    cancel(id: string): Promise<Approval>;
    /** Resolves once the request is no longer pending. An abort cancels the request, and rejects. */
    wait(id: string, options?: { signal?: AbortSignal }): Promise<Approval>;
  };
  outcomes(query?: { task?: string; limit?: number }): Promise<UnobservedCall[]>;
  suspend(order: SuspensionOrder): Promise<void>;
  resume(order: SuspensionOrder): Promise<void>;
  suspensions(): Promise<Suspended[]>;
  /** Closes the backend, and its store. */
  close(): Promise<void>;
}

export interface LocalGuard extends Guard<LocalBackend> {
  /** Reads the policy again, or takes another, and returns its hash. If it throws, the last good one stays in force. */
  reload(policy?: GuardOptions["policy"]): string;
}

export interface TaskOptions extends Omit<TaskEvent, "type" | "task" | "tenant"> {
  /** Default: a random one. */
  id?: string;
}

export interface CallRequest
  extends Pick<CallEvent, "tool" | "after" | "turn" | "operation" | "once" | "step" | "unlabelled" | "situation"> {
  /** Default: a random one. */
  id?: string;
  args: object;
}

export interface ApprovalOptions {
  /** Waits for a reviewer's answer, up to the approval's lifetime, where it would otherwise throw. */
  waitForApproval?: boolean;
  /**
   * Puts the question to a person at hand. They answer as any reviewer does, so a finding that names an approver
   * group needs a member of it. `undefined` leaves the request pending.
   */
  ask?(approval: Approval): Review | undefined | Promise<Review | undefined>;
  /** Stops waiting, and cancels the request. */
  signal?: AbortSignal;
}

export interface CallOptions extends ApprovalOptions {
  /** Whether an error proves that the call had no effect. A `NoEffectError` always does. */
  hadNoEffect?(error: unknown, tool: string): boolean;
}

/** A reserved call. Run the tool with `args`, then report once. Keep the output from the model if that answer stops. */
export interface Permit {
  allowed: true;
  id: string;
  /** If `answer.repeat` is set, the same call was reserved before. */
  answer: Answer;
  /** A private copy of the arguments, as they were judged. */
  args: Record<string, unknown>;
  succeed(output: unknown): Promise<Answer>;
  /** The tool threw. That is `failed` for a read or an error that proves no effect, else `unobserved`. */
  fail(error: unknown): Promise<Answer>;
  /** No outcome came: a time-out or a cancellation. */
  lost(): Promise<Answer>;
}

export interface Refusal {
  allowed: false;
  id: string;
  answer: Answer;
  /** Fit to show a model. */
  message: string;
}

/** Takes its arguments as one object. Further parameters, such as a context, are passed on unjudged. */
export type ToolFunction = (args: never, ...rest: never[]) => unknown;

export type Guarded<Tools> = {
  [Name in keyof Tools]: Tools[Name] extends (...args: never[]) => Promise<unknown>
    ? Tools[Name]
    : Tools[Name] extends (...args: infer Parameters) => infer Result
      ? (...args: Parameters) => Promise<Awaited<Result>>
      : never;
};

/** One run of a chain: the main one, or a sub-agent's. `wrap`, `call` and `checkpoint` throw a `CallStoppedError`. */
export interface Task {
  readonly tenant: string;
  readonly id: string;
  readonly run: string;
  /** Guards tool functions, each under its key as the tool's name. */
  wrap<Tools extends { [Name in keyof Tools]: ToolFunction }>(tools: Tools, options?: CallOptions): Guarded<Tools>;
  /** Decides, reserves, runs and records one call. `tool` gets the arguments that were judged. */
  call<Args extends object, Result>(
    request: CallRequest & { args: Args },
    tool: (args: Args) => Result,
    options?: CallOptions,
  ): Promise<Awaited<Result>>;
  /** Decides and reserves, for hosts that run the tool themselves. */
  authorize(request: CallRequest, options?: CallOptions): Promise<Permit | Refusal>;
  /** Records an outcome without its permit, as after a restart. It also sends a withheld result again. */
  result(id: string, state: Outcome, output?: unknown): Promise<Answer>;
  /** Records a call that ran without the guard's leave; see `SubmitOptions.ran`. Its result follows as usual. */
  recordRan(request: CallRequest, by?: string): Promise<Answer>;
  /** Adds later words. With an `author` who is an outsider, they are untrusted. */
  prompt(text: string, options?: { author?: string }): Promise<Answer>;
  /** What would happen to these calls. Nothing is kept. */
  checkPlan(calls: readonly CallRequest[]): Promise<Step[]>;
  /** A policy gate. A block ends the task. */
  checkpoint(gate?: { id?: string; step?: string; output?: unknown }, options?: ApprovalOptions): Promise<Answer>;
  /** Starts a sub-agent's run. */
  delegate(options?: Partial<Pick<DelegateEvent, "run" | "agent" | "tools" | "by">>): Promise<Task>;
  /** Settles an unobserved call. */
  reconcile(id: string, outcome: Omit<Reconciliation, "task" | "id">): Promise<Answer>;
  /** A signed reference to this run, for `guard.resumeTask`. */
  handle(): Promise<string>;
  /** Ends the whole task: no later call runs. */
  end(): Promise<void>;
}
