/** Evaluates the policy's JSON Logic rules. One that cannot be evaluated stops the step. */
import type { Rule, RuleSet } from "../../policy/types.ts";
import { strictest } from "../findings.ts";
import { drawOnGrant, furtherAmount } from "../grants.ts";
import { causesOf } from "../lineage.ts";
import { declaredArgument, type RuleContext, RuleFacts } from "../rule-facts.ts";
import { countedCauses } from "../run-facts.ts";
import type { Finding, Payload, Shown } from "../types.ts";

export type Point = "call" | "checkpoint" | "input" | "result";

function rulesAt(set: RuleSet, point: Point, { action }: RuleContext): readonly Rule[] {
  if (point === "call" && action) return set.beforeCall(action.factKey);
  return point === "input" ? set.atInput : point === "result" ? set.atResult : set.atCheckpoint;
}

/** What the task does not state counts as matching. */
const admits = (listed: readonly string[], stated: string | undefined): boolean =>
  listed.length === 0 || stated === undefined || listed.includes(stated);

const applies = ({ scope }: RuleSet, { task }: RuleContext, step: string | undefined): boolean =>
  admits(scope.agentIds, task?.agent) &&
  admits(scope.workflowIds, task?.workflow) &&
  admits(scope.environments, task?.environment) &&
  admits(scope.stepIds, step);

const nameOf = ({ id, version }: RuleSet): string | undefined =>
  version === undefined ? undefined : `${id}@${version}`;
const keyOf = (set: RuleSet, rule: Rule): string => `rule:${set.id}:${rule.id}`;

function evaluatedValues(context: RuleContext, facts: RuleFacts, rule: Rule): Record<string, Shown> {
  const values: Record<string, Shown> = {};
  for (const path of rule.reads) {
    if (path.kind === "payload" && declaredArgument(context, path) === undefined) continue;
    try {
      values[path.text] = (facts.read(path) ?? null) as Shown;
    } catch {
      values[path.text] = null;
    }
  }
  return values;
}

function findingOf(context: RuleContext, facts: RuleFacts, set: RuleSet, rule: Rule): Finding {
  const tools = rule.reads.flatMap((path) =>
    path.kind === "order" ? [path.key, path.other] : "key" in path ? [path.key] : [],
  );
  const labels = rule.reads.flatMap((path) => (path.kind === "label" ? [path.label] : []));
  return {
    key: keyOf(set, rule),
    code: rule.codes[0] ?? rule.id,
    codes: rule.codes.length > 1 ? rule.codes : undefined,
    decision: rule.decision,
    rule: rule.id,
    ruleSet: nameOf(set),
    message: rule.reason,
    remedy:
      rule.decision === "require_approval"
        ? `Have ${rule.approvers ?? "a reviewer"} approve it.`
        : `Stay within rule ${rule.id}, or change it in the policy.`,
    causes: [...causesOf(context.lineage, ...labels), ...countedCauses(context.state, new Set(tools))],
    values: evaluatedValues(context, facts, rule),
    approvers: rule.approvers,
    suspend: rule.suspend,
  };
}

/** What a call takes from a further amount under this rule: the amount that the rule reads, else one call. */
function needsOf({ call }: RuleContext, rule: Rule): string | undefined {
  if (!call) return undefined;
  const names = rule.reads.map((path) =>
    "field" in path ? path.field : path.kind === "payload" ? path.keys.join(".") : "",
  );
  const field = Object.keys(call.amounts ?? {}).find((name) => names.includes(name));
  return field === undefined ? "1" : call.amounts?.[field];
}

function matched(context: RuleContext, facts: RuleFacts, set: RuleSet, rule: Rule, point: Point): Finding | undefined {
  if (rule.decision === "allow") return undefined;
  const { state, step } = context;
  const needs = rule.decision === "require_approval" ? needsOf(context, rule) : undefined;
  if (needs !== undefined && drawOnGrant(state, step, rule.id, needs)) return undefined;
  // Each call past the rule was covered by the grant or approved on its own.
  if (point === "checkpoint" && rule.decision !== "block" && furtherAmount(state, rule.id) !== undefined)
    return undefined;
  return { ...findingOf(context, facts, set, rule), needs };
}

function unevaluated(context: RuleContext, facts: RuleFacts, set: RuleSet, rule: Rule, error: Error): Finding {
  return {
    ...findingOf(context, facts, set, rule),
    key: `${keyOf(set, rule)}:unevaluated`,
    code: "RULE_NOT_EVALUATED",
    codes: undefined,
    decision: strictest([rule.decision, "require_approval"]),
    message: `Rule ${rule.id} cannot be evaluated: ${error.message}`,
    remedy: "Supply the value, or give the rule a default for it.",
    suspend: undefined,
  };
}

function byDefault(set: RuleSet): Finding {
  return {
    key: `default:${set.id}`,
    code: "DEFAULT_DECISION",
    decision: set.defaultDecision,
    rule: "defaultDecision",
    ruleSet: nameOf(set),
    message: `No rule of ${set.id} matches, and its default decision is ${set.defaultDecision}.`,
    remedy: "Add a rule that allows this step.",
    causes: [],
  };
}

const MARKS = { matched: "y", missed: "n", unevaluated: "?" } as const;

/** Whether the rule matched, or the error that it met. Of a rule that read a payload, only this outcome is kept. */
function outcomeOf({ step }: RuleContext, facts: RuleFacts, payload: Payload, rule: Rule): boolean | Error {
  facts.readPayload = false;
  let outcome: boolean | Error;
  try {
    outcome = rule.holds(facts);
  } catch (error) {
    outcome = error instanceof Error ? error : new Error("its values do not fit its operators");
  }
  if (!facts.readPayload) return outcome;
  const earlier = step.attested ?? "";
  if ("recorded" in payload) {
    const mark = payload.recorded?.attested?.[earlier.length] ?? MARKS.unevaluated;
    outcome = mark === MARKS.unevaluated ? new Error("a value was missing") : mark === MARKS.matched;
  }
  step.attested = earlier + (outcome === false ? MARKS.missed : outcome === true ? MARKS.matched : MARKS.unevaluated);
  return outcome;
}

export function policyRules(context: RuleContext, payload: Payload, point: Point, workflowStep?: string): void {
  const { findings } = context.step;
  let facts: RuleFacts | undefined;
  for (const set of context.state.policy.ruleSets) {
    if (!applies(set, context, workflowStep)) continue;
    const rules = rulesAt(set, point, context);
    let anyMatched = false;
    for (const rule of rules) {
      facts ??= new RuleFacts(context, payload);
      const outcome = outcomeOf(context, facts, payload, rule);
      if (outcome === false) continue;
      anyMatched = true;
      const attested = facts.readPayload;
      const finding =
        outcome === true ? matched(context, facts, set, rule, point) : unevaluated(context, facts, set, rule, outcome);
      if (finding) findings.push(attested ? { ...finding, attested } : finding);
    }
    const hasDefault =
      set.defaultDecision !== "allow" && (point === "call" || point === "checkpoint" || rules.length > 0);
    if (hasDefault && !anyMatched) findings.push(byDefault(set));
  }
}
