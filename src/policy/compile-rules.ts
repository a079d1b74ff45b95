/** Compiles rules, and works out where each one runs. */
import type { RuleSetDocument } from "./document.ts";
import { compileLogic, type Evaluator } from "./logic/evaluate.ts";
import { operationOf, pathOf } from "./logic/operators.ts";
import { asNumeric, descend, truthy } from "./logic/values.ts";
import { memoise } from "./memoise.ts";
import { isNumeric, parsePath, readsAction } from "./paths.ts";
import type { RuleEntry } from "./schema.ts";
import type { FactPath, FactSource, InterceptionPoint, Rule, RuleSet } from "./types.ts";

/** Gives each distinct path of a policy its slot. */
export class Slots {
  readonly #paths = new Map<string, FactPath>();

  get paths(): FactPath[] {
    return [...this.#paths.values()];
  }

  resolve(text: string): { path: FactPath; read: Evaluator<FactSource> } {
    const { path: parsed, inside } = parsePath(text);
    const path = this.#paths.get(parsed.text) ?? { ...parsed, slot: this.#paths.size };
    this.#paths.set(path.text, path);
    if (inside.length > 0) return { path, read: (facts) => descend(facts.read(path), inside) };
    if (!isNumeric(path)) return { path, read: (facts) => facts.read(path) };
    return {
      path,
      // A total may come as a decimal string, and "0" must be as false as 0.
      read(facts) {
        const value = facts.read(path);
        return typeof value === "string" ? asNumeric(value) : value;
      },
    };
  }
}

export interface CompiledRule {
  rule: Rule;
  point: InterceptionPoint | undefined;
  /** What the expression reads, without `evaluatedFields`. */
  paths: FactPath[];
  /** The only tools for which it can hold, where it says so. */
  tools: string[] | undefined;
}

function toolsTested(expression: unknown): string[] | undefined {
  const { name, operands: [left, right] = [] } = operationOf(expression) ?? {};
  if (name === "and") return toolsTested(left);
  if (pathOf(left) !== "context.action.tool") return undefined;
  const names = name === "in" ? right : name === "==" || name === "===" ? [right] : undefined;
  return Array.isArray(names) && names.every((tool) => typeof tool === "string") ? names : undefined;
}

export function compileRule(entry: RuleEntry, slots: Slots): CompiledRule {
  const paths = new Set<FactPath>();
  const evaluate = compileLogic<FactSource>(entry.when.expression, (text) => {
    const { path, read } = slots.resolve(text);
    paths.add(path);
    return read;
  });
  const shown = (entry.evidence?.evaluatedFields ?? []).map((text) => slots.resolve(text).path);
  const { decision, reason, reasonCodes, approverGroup, suspend } = entry.then;
  const rule: Rule = {
    id: entry.ruleId,
    decision,
    reason: reason || entry.description || entry.name || `Rule ${entry.ruleId} matches.`,
    codes: reasonCodes?.length ? reasonCodes : [entry.ruleId],
    approvers: approverGroup ?? undefined,
    suspend,
    reads: [...new Set([...paths, ...shown])],
    holds: (facts) => truthy(evaluate(facts)),
  };
  return {
    rule,
    point: entry.interceptionPoint ?? undefined,
    paths: [...paths],
    tools: toolsTested(entry.when.expression),
  };
}

const isConfirmed = (path: FactPath): boolean => "name" in path && path.name.startsWith("succeeded");

/** The fact keys before whose calls a rule runs. */
function triggers({ point, paths, tools }: CompiledRule, factKeyOf: (tool: string) => string): Set<string> | "all" {
  if (point === "tool_call" || (!point && paths.some(readsAction)))
    return tools ? new Set(tools.map(factKeyOf)) : "all";
  if (point || paths.some((path) => path.kind === "payload")) return new Set();
  const facts = paths.filter((path) => "key" in path);
  if (facts.length === 0 || paths.some((path) => path.kind === "label")) return "all";
  // A prerequisite must not stop the very call that would meet it.
  const changing = facts.every(isConfirmed) ? facts : facts.filter((path) => !isConfirmed(path));
  return new Set(changing.flatMap((path) => (path.kind === "order" ? [path.key, path.other] : path.key)));
}

export function compileRuleSet(
  { id, version, scope, defaultDecision }: RuleSetDocument,
  compiled: readonly CompiledRule[],
  factKeyOf: (tool: string) => string,
): RuleSet {
  const where = (test: (rule: CompiledRule) => boolean) => compiled.filter(test).map(({ rule }) => rule);
  const triggered = compiled.map((one) => ({ rule: one.rule, keys: triggers(one, factKeyOf) }));
  return {
    id,
    version,
    scope,
    defaultDecision,
    beforeCall: memoise((key) =>
      triggered.filter(({ keys }) => keys === "all" || keys.has(key)).map(({ rule }) => rule),
    ),
    atInput: where(({ point }) => point === "input"),
    atResult: where(({ point }) => point === "tool_result"),
    atCheckpoint: where(({ point, paths }) =>
      point ? point === "policy_gate" || point === "step_output" : !paths.some(readsAction),
    ),
  };
}
