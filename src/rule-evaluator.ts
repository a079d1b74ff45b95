import { policyRules } from "./engine/checks/rules.ts";
import { conclude } from "./engine/decide.ts";
import { CLEAN } from "./engine/lineage.ts";
import type { State, Step } from "./engine/types.ts";
import { compilePolicy } from "./policy/compile.ts";
import type { PolicyDocument } from "./policy/document.ts";

/**
 * Evaluates a policy's rules for one call on its own, as a stateless policy engine does: no history, no built-in
 * check, and nothing recorded. It guards nothing; use it to try rules, or where only per-call rules are wanted.
 *
 * @example
 * const evaluate = ruleEvaluator(readPolicy("chainbrake.yaml"));
 * evaluate({ tool: "pay", args: { amount: 900 } }).decision;
 */
export function ruleEvaluator(document: PolicyDocument): (call: { tool: string; args: object }) => Step {
  const state: State = { policy: compilePolicy(document), task: new Map(), tenant: new Map() };
  return ({ tool, args }) => {
    const { factKey, labels } = state.policy.tool(tool);
    const step: Step = { id: "call", tool, decision: "allow", codes: [], findings: [], lineage: [] };
    const action = { id: step.id, tool, factKey, effect: labels.effect };
    const context = { state, task: undefined, line: [], lineage: CLEAN, step, action };
    policyRules(context, { args }, "call");
    return conclude(context);
  };
}
