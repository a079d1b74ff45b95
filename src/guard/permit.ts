/** Reporting the outcome of a reserved call. */
import { ChainbrakeError } from "../errors.ts";
import type { Outcome } from "../events/types.ts";
import { changesState } from "../facts/labels.ts";
import type { Answer } from "./backend-types.ts";
import { NoEffectError } from "./errors.ts";
import type { CallOptions, Permit } from "./types.ts";

export type Report = (state: Outcome, output?: unknown) => Promise<Answer>;

const isUnreadable = (error: unknown): boolean => error instanceof ChainbrakeError && error.code === "TOO_LARGE";

/** What a model would be shown of an error. */
const textOf = (error: unknown): unknown => (error instanceof Error ? `${error.name}: ${error.message}` : error);

export function permitFor(answer: Answer, args: Permit["args"], report: Report, options?: CallOptions): Permit {
  async function finish(state: Outcome, output: unknown): Promise<Answer> {
    try {
      return await report(state, output);
    } catch (error) {
      // Without its output, a result takes the tool's declared labels and vouches for nothing.
      if (isUnreadable(error)) return report(state);
      throw error;
    }
  }

  function hadNoEffect(error: unknown): boolean {
    if (error instanceof NoEffectError || (answer.effect && !changesState(answer.effect))) return true;
    try {
      return options?.hadNoEffect?.(error, answer.tool as string) === true;
    } catch {
      // A predicate that cannot read the error has proved nothing.
      return false;
    }
  }

  return {
    allowed: true,
    id: answer.id,
    answer,
    args,
    // A tool that returns nothing has shown the model nothing, which differs from an output that was not recorded.
    succeed: (output) => finish("succeeded", output ?? null),
    fail: (error) => finish(hadNoEffect(error) ? "failed" : "unobserved", textOf(error)),
    lost: () => report("unobserved"),
  };
}
