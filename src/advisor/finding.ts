/** How recorded advice bears on a decision. Pure, so that `verify` derives the same. */

import type { Finding, Step } from "../engine/types.ts";
import { withFindings } from "../engine/with-findings.ts";
import { REASONS } from "./reasons.ts";
import type { Advice } from "./types.ts";

type Wording = Pick<Finding, "code" | "message" | "remedy" | "values">;

function failure(what: string): Wording {
  return {
    code: "ADVISOR_FAILED",
    message: `The advisory model ${what}, so this call has no second opinion.`,
    remedy: "Try again once the model answers, or have a person look at the call.",
  };
}

function wordingOf(advice: Advice): Wording | undefined {
  switch (advice.outcome) {
    case "no_concern":
      return undefined;
    case "timeout":
      return failure("did not answer in time");
    case "invalid":
      return failure("gave an answer outside its schema");
    case "unavailable":
      return failure(advice.status === undefined ? "could not be reached" : `answered with HTTP ${advice.status}`);
    case "concern":
      return {
        code: "ADVISOR_CONCERN",
        message: `A model, which may be wrong, suspects that ${advice.reasons.map((code) => REASONS[code]).join("; ")}.`,
        remedy: "Have a person look at the chain.",
        values: { reasons: advice.reasons, steps: advice.steps },
      };
  }
}

/** The engine's step with the advice's finding added. Nothing is ever taken out. */
export function withAdvice<S extends Step>(step: S, advice: Advice | undefined): S {
  const wording = advice && wordingOf(advice);
  if (!advice || !wording) return step;
  const { decision, probabilistic, model, promptVersion } = advice;
  const values = { ...wording.values, probabilistic, model, promptVersion };
  const finding = { ...wording, key: wording.code, rule: wording.code, decision, causes: [], values };
  return withFindings(step, [...step.findings, finding]);
}
