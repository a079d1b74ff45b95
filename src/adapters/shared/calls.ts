/** A framework asks whether to pause a call, and runs it later. These are the two halves of the library's `call`. */
import { stops } from "../../engine/findings.ts";
import { ChainbrakeError } from "../../errors.ts";
import { changesState } from "../../facts/labels.ts";
import { NoEffectError } from "../../guard/errors.ts";
import type { Answer, CallOptions, CallRequest, Permit, Task } from "../../guard/types.ts";
import { type Caller, enclose } from "./sub-agents.ts";

export interface Admitted {
  allowed: true;
  caller: Caller;
  permit: Permit;
}

/** A call that does not run, or whose result is withheld. */
export interface Stopped {
  allowed: false;
  /** Fit to show a model. */
  message: string;
  /** The request that a reviewer can approve, if one is pending. */
  approvalId?: string;
}

export interface Released<Output> {
  allowed: true;
  output: Output;
}

/** How a framework's outputs and errors are to be read. */
export interface Reading<Output> {
  /** What the model is shown of an output. */
  shown(output: Output): unknown;
  /** The error that an output stands for, where the framework has caught one. */
  errorIn(output: Output): unknown;
  /** Whether the application wrote the output in place of that error. It may then hold data, such as from a cache. */
  isStandIn?(output: Output): boolean;
  /** Whether an error only pauses the tool, which then keeps its reservation. */
  isPause?(error: unknown): boolean;
}

/** Frameworks replay calls after a crash. A model that was told "it did not run" would pay a second time. */
const replayed = ({ tool, id }: Answer): Stopped => ({
  allowed: false,
  message: `The call to ${tool} was not run again: a call with the id ${id} has run, or is under way. Do not repeat it.`,
});

function stoppedBy(answer: Answer): Stopped {
  const { message, approval, codes } = answer;
  if (codes.includes("CALL_ID_REUSED")) return replayed(answer);
  const approvalId = approval?.status === "pending" ? approval.id : undefined;
  return { allowed: false, message: message as string, approvalId };
}

export const mayRepeat = ({ effect }: Answer): boolean => effect !== undefined && !changesState(effect);

export const mayBeWithheld = ({ gated, repeat }: Answer): boolean => Boolean(gated || repeat);

/** Decides and reserves. A call that is under way is not admitted again, unless it only reads or `resumes` a pause. */
export async function admit(
  caller: Caller,
  request: CallRequest,
  options?: CallOptions,
  resumes = false,
): Promise<Admitted | Stopped> {
  const permit = await caller.run.authorize(request, options);
  const { answer } = permit;
  if (!permit.allowed) return stoppedBy(answer);
  return !answer.repeat || resumes || mayRepeat(answer) ? { allowed: true, caller, permit } : replayed(answer);
}

/** Frees the reservation of a call that the framework will not run after all. */
export async function abandon({ permit }: Admitted): Promise<void> {
  await permit.fail(new NoEffectError("The call did not run."));
}

/** Runs an admitted call with the arguments that were judged, and records its outcome. */
export async function perform<Output>(
  { caller, permit }: Admitted,
  tool: (args: Permit["args"]) => Output | PromiseLike<Output>,
  reading: Reading<Output>,
): Promise<Released<Output> | Stopped> {
  let output: Output;
  try {
    output = await enclose(caller, permit.id, () => tool(permit.args));
  } catch (error) {
    // If this is not recorded, the call stays reserved and lends its labels, so the tool's own error can go on.
    if (!reading.isPause?.(error)) await permit.fail(error).catch(() => undefined);
    throw error;
  }
  const error = reading.errorIn(output);
  if (error !== undefined && reading.isStandIn?.(output)) {
    const { answer } = permit;
    // A read that failed would not lend its labels, and gates judge only successes.
    await (mayRepeat(answer) ? permit.lost() : permit.fail(error));
    const message = `The call to ${answer.tool} ended in an error, whose text is withheld.`;
    return mayBeWithheld(answer) ? { allowed: false, message } : { allowed: true, output };
  }
  const recorded = await (error === undefined ? permit.succeed(reading.shown(output)) : permit.fail(error));
  return stops(recorded.decision) ? stoppedBy(recorded) : { allowed: true, output };
}

/** Carries verdicts from the question to the run. Only the ledger can fill it, never a framework's "yes". */
export class Verdicts<Verdict = Admitted | Stopped> extends Map<string, Verdict> {
  take(callId: string): Verdict | undefined {
    const verdict = this.get(callId);
    this.delete(callId);
    return verdict;
  }
}

/**
 * A new task under an old conversation would know nothing of what the model has read. So each call names the first
 * result in its conversation, and if that is not on the task's record, the chain is incomplete.
 */
export const following = (firstResult: string | undefined): CallRequest["after"] =>
  firstResult === undefined ? undefined : [firstResult];

export function checkTask(task: Task): void {
  if (typeof task?.authorize === "function") return;
  throw new ChainbrakeError("INVALID_USAGE", "The first argument must be a task, from await guard.startTask().");
}

/** The inner guard would take each call for a replay of the outer one's. */
export const guardedTwice = (tool: string): ChainbrakeError =>
  new ChainbrakeError("INVALID_USAGE", `The tool ${tool} is guarded already. Pass the original.`);

export function cannotGuard(tool: string, reason: string, alternative = ""): ChainbrakeError {
  const remedy = `Do that work inside a function tool, whose calls can be stopped${alternative}.`;
  return new ChainbrakeError("INVALID_USAGE", `The tool ${tool} cannot be guarded: ${reason}. ${remedy}`);
}
