import { codesOf, strictest } from "./findings.ts";
import type { Finding, Step } from "./types.ts";

/** The step with other findings, and the decision and codes that follow from them. */
export function withFindings<S extends Step>(step: S, findings: Finding[]): S {
  const codes = codesOf(findings);
  return { ...step, decision: strictest(findings.map(({ decision }) => decision)), codes, findings };
}
