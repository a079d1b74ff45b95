import type { StepContext } from "../context.ts";
import type { CallRecord } from "../records.ts";

/** The result of a gated tool reaches the model only through a reviewer. */
export function outputGate({ step }: StepContext, { result, tool }: CallRecord): void {
  if (!result.outputGate) return;
  const { approvers } = result.outputGate;
  step.findings.push({
    key: "OUTPUT_GATE",
    code: "OUTPUT_GATE",
    rule: "OUTPUT_GATE",
    decision: "require_approval",
    message: `Results of ${tool} are withheld until a reviewer releases them.`,
    remedy: `Have ${approvers ?? "a reviewer"} release it.`,
    causes: [],
    approvers,
  });
}
