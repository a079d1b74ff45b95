/** Checks that each path in a rule exists, and has a value where the rule runs. */
import { EFFECTS } from "../events/types.ts";
import { nearest } from "../nearest.ts";
import type { Catalogue } from "./catalogue.ts";
import { undeclared, unknownTool } from "./check-references.ts";
import { inspectLogic } from "./logic/inspect.ts";
import { declaringList, PathError, parsePath, readsAction } from "./paths.ts";
import { type Place, type Placed, unknown } from "./place.ts";
import type { RuleEntry } from "./schema.ts";
import type { FactPath, InterceptionPoint } from "./types.ts";

export interface RuleContext {
  catalogue: Catalogue;
  /** A PolicyVersion document may read tools that no file labels. */
  mayInfer: boolean;
}

const ALL_POINTS: readonly InterceptionPoint[] = ["input", "tool_call", "tool_result", "step_output", "policy_gate"];

function pointsOf(path: FactPath): readonly InterceptionPoint[] {
  if (path.kind === "action") return ["tool_call", "tool_result"];
  if (path.kind !== "payload") return ALL_POINTS;
  if (path.name === "output") return ["tool_result", "step_output", "policy_gate"];
  return path.name === "args" ? ["tool_call"] : ["input"];
}

function checkKnown(name: string, known: readonly string[], { mayInfer }: RuleContext, place: Place): void {
  if (!mayInfer || nearest(name, known)) place.fault(unknownTool(name, known));
}

function checkToolFact(path: FactPath, context: RuleContext, place: Place): void {
  if (!("key" in path)) return;
  const { catalogue } = context;
  for (const key of path.kind === "order" ? [path.key, path.other] : [path.key]) {
    if (catalogue.withFactKey(key).length > 0) continue;
    const factKey = catalogue.find(key)?.factKey;
    if (factKey) place.fault(`the facts of "${key}" are under its factKey, "${factKey}"`);
    else checkKnown(key, catalogue.factKeys, context, place);
  }
  const tools = catalogue.withFactKey(path.key);
  if (!("field" in path) || tools.length === 0) return;
  const list = declaringList(path);
  const declared = tools.flatMap(([, tool]) => [tool, ...(tool.when ?? [])].flatMap((labels) => labels[list] ?? []));
  if (!declared.includes(path.field)) place.fault(undeclared(path.key, list, path.field, [...new Set(declared)]));
}

function checkPath(text: string, context: RuleContext, place: Place): Placed<FactPath>[] {
  try {
    const { path } = parsePath(text);
    checkToolFact(path, context, place);
    return [{ value: path, place }];
  } catch (error) {
    if (!(error instanceof PathError)) throw error;
    place.fault(`unknown path "${text}": ${error.message}`);
    return [];
  }
}

function checkConstant(path: string, value: unknown, context: RuleContext, place: Place): void {
  if (typeof value !== "string") return;
  if (path === "context.action.tool" && !context.catalogue.find(value)) {
    checkKnown(value, context.catalogue.names, context, place);
  }
  if (path === "context.action.effect" && !EFFECTS.some((effect) => effect === value)) {
    place.fault(unknown("effect", value, EFFECTS));
  }
}

export function checkRule({ value: rule, place }: Placed<RuleEntry>, context: RuleContext): void {
  const reads: Placed<FactPath>[] = [];
  inspectLogic(rule.when.expression, place.at("when", "expression"), {
    path: (text, at) => reads.push(...checkPath(text, context, at)),
    constant: (path, value, at) => checkConstant(path, value, context, at),
  });
  for (const [index, text] of (rule.evidence?.evaluatedFields ?? []).entries()) {
    checkPath(text, context, place.at("evidence", "evaluatedFields", index));
  }

  const point = rule.interceptionPoint ?? (reads.some(({ value }) => readsAction(value)) ? "tool_call" : "policy_gate");
  for (const { value: path, place: at } of reads) {
    const points = pointsOf(path);
    if (!points.includes(point)) {
      at.fault(`"${path.text}" has no value at ${point}; it needs an interceptionPoint of ${points.join(" or ")}`);
    }
  }
}
