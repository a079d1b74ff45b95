import { type CheckCode, DECISIONS, type Decision } from "../policy/types.ts";
import type { StepContext } from "./context.ts";
import type { Finding } from "./types.ts";

export const stops = (decision: Decision): boolean => decision === "require_approval" || decision === "block";

export function strictest(decisions: Iterable<Decision>): Decision {
  let rank = 0;
  for (const decision of decisions) rank = Math.max(rank, DECISIONS.indexOf(decision));
  return DECISIONS[rank] as Decision;
}

export const codesOf = (findings: readonly Finding[]): string[] => [
  ...new Set(findings.flatMap(({ code, codes }) => codes ?? code)),
];

export interface Objection extends Omit<Finding, "key" | "code" | "rule"> {
  /** Tells apart the objections of one check to one call. */
  subject?: string;
  rule?: string;
  /** The policy chose `decision` for this very rule, so `checks` does not change it. */
  chosen?: boolean;
}

/** Adds a built-in check's finding to the step, under the decision that the policy gives the check. */
export function object({ state, step }: StepContext, code: CheckCode, objection: Objection): void {
  const { subject = "", rule = code, chosen, ...finding } = objection;
  const decision = (chosen ? undefined : state.policy.checks[code]) ?? finding.decision;
  if (decision !== "allow") step.findings.push({ key: `${code}:${subject}`, code, rule, ...finding, decision });
}
