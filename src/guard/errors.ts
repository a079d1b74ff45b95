import { ChainbrakeError } from "../errors.ts";
import type { Answer } from "./backend-types.ts";

/** A call, result or checkpoint was stopped. The message is fit to show a model. */
export class CallStoppedError extends ChainbrakeError {
  override name = "CallStoppedError";
  readonly step: Answer;
  /** The request that a reviewer can approve, if one is pending. */
  readonly approvalId: string | undefined;
  /** The tool did run, and it is the result that is withheld. */
  readonly ran: boolean;
  readonly #retry: () => Promise<unknown>;

  constructor(step: Answer, retry: () => Promise<unknown>, ran = false) {
    super("CALL_STOPPED", step.message ?? `${step.id} was stopped.`);
    this.step = step;
    this.approvalId = step.approval?.status === "pending" ? step.approval.id : undefined;
    this.ran = ran;
    this.#retry = retry;
  }

  /** Tries again, as after an approval. For a withheld result it releases the output, and does not run the tool. */
  retry(): Promise<unknown> {
    return this.#retry();
  }
}

/**
 * Throw this from a tool when the call certainly had no effect, such as a declined card. Its share of each limit is
 * then freed. Any other error from a call that changes state leaves it unobserved.
 */
export class NoEffectError extends Error {
  override name = "NoEffectError";
}
