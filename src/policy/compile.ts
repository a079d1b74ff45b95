/** Makes a validated document ready for the engine. It imports no parser, so a hook can start fast from stored JSON. */
import { compilePackTool, includedTools, settingOf } from "../packs/included.ts";
import { Catalogue } from "./catalogue.ts";
import { compileEntry, compileLabels } from "./compile-labels.ts";
import { compileRights } from "./compile-rights.ts";
import { compileRule, compileRuleSet, Slots } from "./compile-rules.ts";
import { OWNERS, type PolicyDocument } from "./document.ts";
import { nameMatcher } from "./glob.ts";
import { memoise } from "./memoise.ts";
import { declaringList } from "./paths.ts";
import { nameResolver } from "./resolve-name.ts";
import type { FactPath, Limit, Policy, Tool, ToolLabels } from "./types.ts";

/** A tool that no file labels still gives rules and limits the fields that they read. */
function inferredLabels(reads: readonly FactPath[], limits: readonly Limit[]): ToolLabels {
  const ids = new Set(limits.flatMap(({ per }) => per.filter((name) => !OWNERS.includes(name))));
  const amounts = new Set(limits.flatMap(({ sum }) => sum ?? []));
  for (const path of reads) if ("field" in path) ({ ids, amounts })[declaringList(path)].add(path.field);
  return compileLabels({ effect: "send", returns: ["private", "untrusted"], ids: [...ids], amounts: [...amounts] });
}

/** What holds a call back is kept, and what would trust its result is dropped. */
function distrusted({ result, effect, ...labels }: ToolLabels): ToolLabels {
  const returns = [...new Set([...result.returns, "private", "untrusted"] as const)];
  return { ...labels, effect: effect === "read" ? "send" : effect, result: { returns, outputGate: result.outputGate } };
}

function bandsOf(reads: readonly FactPath[]): Tool["bands"] {
  const bands = reads.flatMap((path) => (path.kind === "band" ? { field: path.field, bound: path.bound } : []));
  return [...new Map(bands.map((band) => [`${band.bound} ${band.field}`, band])).values()];
}

export function compilePolicy(document: PolicyDocument): Policy {
  const included = includedTools(document.include);
  const catalogue = new Catalogue(document.tools, included);
  const limits = document.limits.map(({ tools, ...limit }) => ({ limit, covers: nameMatcher(tools) }));
  const slots = new Slots();
  const compiled = document.ruleSets.map((set) => ({ set, rules: set.rules.map((rule) => compileRule(rule, slots)) }));
  const readsByKey = Map.groupBy(slots.paths, (path) => ("key" in path ? path.key : undefined));

  const setting = settingOf(document, document.include);
  const mentioned = [...readsByKey.keys(), ...compiled.flatMap(({ rules }) => rules.flatMap(({ tools }) => tools))];
  const resolve = nameResolver(
    catalogue,
    mentioned.filter((name) => name !== undefined),
    document.include,
  );

  const tool = memoise((given): Tool => {
    const { name, borrowed } = resolve(given);
    const entry = catalogue.find(name);
    const factKey = entry?.factKey ?? name;
    const reads = readsByKey.get(factKey) ?? [];
    const own = limits.filter(({ covers }) => covers(name) || covers(given)).map(({ limit }) => limit);
    const known = { name, factKey, limits: own, bands: bandsOf(reads) };
    if (!entry) return { ...known, labelled: false, labels: inferredLabels(reads, own), when: [] };
    const fromPack = Object.hasOwn(document.tools, name) ? undefined : included.get(name);
    const labels = fromPack ? compilePackTool(fromPack, setting) : compileEntry(entry);
    if (!borrowed) return { ...known, labelled: true, ...labels };
    const when = labels.when.map((variant) => ({ ...variant, labels: distrusted(variant.labels) }));
    return { ...known, labelled: false, labels: distrusted(labels.labels), when };
  });

  const { internal, destinations, checks } = document;
  const { safeToFetch } = setting;
  const ruleSets = compiled.map(({ set, rules }) => compileRuleSet(set, rules, (name) => tool(name).factKey));
  return { internal, destinations, safeToFetch, checks, tool, ruleSets, ...compileRights(document, tool) };
}
