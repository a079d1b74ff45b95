/** The library's view of one run. It only translates: every decision is the backend's. */
import { randomBytes } from "node:crypto";
import { stops } from "../engine/findings.ts";
import type { Step } from "../engine/types.ts";
import { ChainbrakeError, messageOf } from "../errors.ts";
import type { CallEvent, ChainEvent, DelegateEvent, Outcome } from "../events/types.ts";
import { explain, refusal } from "./answers.ts";
import { CallStoppedError } from "./errors.ts";
import { permitFor, type Report } from "./permit.ts";
import { snapshot } from "./snapshot.ts";
import type {
  Answer,
  ApprovalOptions,
  Backend,
  CallOptions,
  CallRequest,
  Guarded,
  Permit,
  Reconciliation,
  Refusal,
  Task,
  ToolFunction,
} from "./types.ts";
import { seeThrough } from "./waiting.ts";

const PROCESS_ID = randomBytes(9).toString("hex");
let idsMade = 0;

/** Unique across processes, and cheaper than a random id for each call. */
const newId = (kind: string): string => `${kind}-${(++idsMade).toString(36)}-${PROCESS_ID}`;

/** The call stays reserved, and its output is kept back because no gate or rule has seen it. */
function notRecorded({ tool, id }: Answer, cause: unknown): ChainbrakeError {
  const code = cause instanceof ChainbrakeError ? cause.code : "STORE_UNAVAILABLE";
  const reason = messageOf(cause);
  const message = `The call to ${tool} (${id}) ran, but its result is withheld. Do not repeat the call. ${reason}`;
  return new ChainbrakeError(code, message, { cause });
}

/** Records a tool's output, and returns it unless it is withheld. */
async function release<Output>(permit: Permit, output: Output, signal?: AbortSignal): Promise<Output> {
  let recorded: Answer;
  try {
    recorded = await permit.succeed(output);
  } catch (error) {
    throw signal?.aborted ? error : notRecorded(permit.answer, error);
  }
  if (stops(recorded.decision)) throw new CallStoppedError(recorded, () => release(permit, output, signal), true);
  return output;
}

export class GuardedTask implements Task {
  readonly tenant: string;
  readonly id: string;
  readonly run: string;
  readonly #backend: Backend;

  constructor(backend: Backend, tenant: string, id: string, run: string) {
    this.#backend = backend;
    this.tenant = tenant;
    this.id = id;
    this.run = run;
  }

  wrap<Tools extends { [Name in keyof Tools]: ToolFunction }>(tools: Tools, options?: CallOptions): Guarded<Tools> {
    const prototype = Object.getPrototypeOf(tools);
    if (prototype !== Object.prototype && prototype !== null) {
      throw new ChainbrakeError("INVALID_USAGE", "wrap takes a plain object of functions, such as { sendEmail }.");
    }
    const guarded = Object.entries(tools).map(([name, tool]) => {
      if (typeof tool !== "function") throw new ChainbrakeError("INVALID_USAGE", `The tool ${name} is not a function.`);
      const run = (args: object = {}, ...rest: unknown[]): Promise<unknown> =>
        this.call({ tool: name, args }, (judged) => tool.call(tools, judged, ...rest), options);
      return [name, run];
    });
    return Object.fromEntries(guarded);
  }

  async call<Args extends object, Result>(
    request: CallRequest & { args: Args },
    tool: (args: Args) => Result,
    options?: CallOptions,
  ): Promise<Awaited<Result>> {
    const permit = await this.authorize(request, options);
    const { answer } = permit;
    if (!permit.allowed || answer.repeat) {
      const reused = answer.repeat && refusal("CALL_ID_REUSED", `Call ${answer.id} is already under way.`);
      throw new CallStoppedError(reused ? explain(answer, "call", reused) : answer, () =>
        this.call(request, tool, options),
      );
    }

    let output: Awaited<Result>;
    try {
      output = await tool(permit.args as Args);
    } catch (error) {
      // If this is not recorded, the call stays reserved and lends its labels, so the tool's own error can go on.
      await permit.fail(error).catch(() => undefined);
      throw error;
    }
    return await release(permit, output, options?.signal);
  }

  async authorize(request: CallRequest, options?: CallOptions): Promise<Permit | Refusal> {
    options?.signal?.throwIfAborted();
    const event = this.#callEvent(request);
    const { id, args } = event;
    const answer = await this.#submit(event, options);
    if (stops(answer.decision)) return { allowed: false, id, answer, message: answer.message as string };
    const report: Report = (state, output) =>
      this.#submit({ type: "result", task: this.id, id, state, output }, options);
    return permitFor(answer, args as Permit["args"], report, options);
  }

  result(id: string, state: Outcome, output?: unknown): Promise<Answer> {
    return this.#submit({ type: "result", task: this.id, id, state, output });
  }

  async recordRan(request: CallRequest, by?: string): Promise<Answer> {
    return this.#backend.submit(this.tenant, this.#callEvent(request), { ran: { by } });
  }

  prompt(text: string, options?: { author?: string }): Promise<Answer> {
    return this.#submit({ ...options, type: "prompt", task: this.id, run: this.run, text });
  }

  async checkPlan(calls: readonly CallRequest[]): Promise<Step[]> {
    const events = calls.map((call, index) => this.#callEvent({ ...call, id: call.id ?? `plan-${index + 1}` }));
    return this.#backend.checkPlan(this.tenant, this.id, events);
  }

  async checkpoint(
    gate?: { id?: string; step?: string; output?: unknown },
    options?: ApprovalOptions,
  ): Promise<Answer> {
    const id = gate?.id ?? newId("gate");
    const answer = await this.#submit({ ...gate, type: "checkpoint", task: this.id, run: this.run, id }, options);
    if (stops(answer.decision)) throw new CallStoppedError(answer, () => this.checkpoint(gate, options));
    return answer;
  }

  async delegate(options?: Partial<Pick<DelegateEvent, "run" | "agent" | "tools" | "by">>): Promise<Task> {
    const run = options?.run ?? newId("run");
    await this.#submit({ ...snapshot(options), type: "delegate", task: this.id, parent: this.run, run });
    return new GuardedTask(this.#backend, this.tenant, this.id, run);
  }

  reconcile(id: string, outcome: Omit<Reconciliation, "task" | "id">): Promise<Answer> {
    return this.#backend.reconcile(this.tenant, { ...outcome, task: this.id, id });
  }

  handle(): Promise<string> {
    return this.#backend.makeHandle({ tenant: this.tenant, task: this.id, run: this.run });
  }

  end(): Promise<void> {
    return this.#backend.endTask(this.tenant, this.id);
  }

  #callEvent(request: CallRequest): CallEvent {
    const { tool, args, id = newId("call") } = request;
    if (typeof args !== "object" || args === null || Array.isArray(args)) {
      throw new ChainbrakeError("INVALID_EVENT", `The tool ${tool} must take its arguments as one object.`);
    }
    return { ...request, type: "call", task: this.id, run: this.run, id, args: snapshot(args) as Permit["args"] };
  }

  #submit(event: ChainEvent, options?: ApprovalOptions): Promise<Answer> {
    const answer = this.#backend.submit(this.tenant, event);
    if (!options?.ask && !options?.waitForApproval) return answer;
    return answer.then((first) => seeThrough(this.#backend, this.tenant, event, first, options));
  }
}
