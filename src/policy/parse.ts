/** From the text of policy files to one validated document. */
import { ChainbrakeError } from "../errors.ts";
import { nearest } from "../nearest.ts";
import { Catalogue } from "./catalogue.ts";
import { checkServerNames } from "./check-packs.ts";
import { checkDeclared, checkDestination, checkLimit, checkTool, selectTools } from "./check-references.ts";
import { checkAgent, checkIntent } from "./check-rights.ts";
import { checkRule } from "./check-rules.ts";
import { Combined, Definitions } from "./combine.ts";
import type { PolicyDocument, RuleSetDocument } from "./document.ts";
import { isGlob } from "./glob.ts";
import { Faults, Place, type Placed, unknown } from "./place.ts";
import {
  type PolicyVersion,
  policyFileSchema,
  policyVersionSchema,
  type RuleEntry,
  type TemplatesInput,
  templatesSchema,
} from "./schema.ts";
import { checkShape } from "./shape.ts";
import { type PolicySource, readSource } from "./source.ts";
import { type KeysOf, TEMPLATE_NAMES, type TemplateName, templateRule } from "./templates.ts";

const EVERYWHERE = { workflowIds: [], agentIds: [], stepIds: [], environments: [] };

const isPolicyVersion = (file: object): boolean =>
  ["policyId", "schemaVersion", "policyKind"].some((key) => key in file);

/** Descriptive keys are free, but not one that was meant to have an effect. */
function checkPassedOver({ value, place }: Placed<object>): void {
  const known = Object.keys(policyVersionSchema.shape);
  for (const key of Object.keys(value)) {
    if ([...known, "$schema", "description", "policyKind", "roles", "owner", "score"].includes(key)) continue;
    if (Object.hasOwn(policyFileSchema.shape, key)) {
      place.at(key).fault(`"${key}" has no effect in a PolicyVersion document; put it in a second policy file`);
    } else if (nearest(key, known)) place.at(key).fault(unknown("key", key, known));
  }
}

const catalogueOf = ({ tools, include }: Combined): Catalogue =>
  Catalogue.of({ tools: tools.toRecord(), include: include.map(({ value }) => value) });

function expandTemplates(combined: Combined): void {
  const { templates, tools, rules } = combined;
  const catalogue = catalogueOf(combined);
  const counts = new Map<TemplateName, number>();
  for (const { name, value: config, place } of templates.values()) {
    const keysOf: KeysOf = (patterns, configKey) =>
      selectTools(catalogue, patterns, place.at(configKey)).map(([tool, entry]) => {
        if ("field" in config && configKey !== "enumerate") {
          checkDeclared([tool, entry], "amounts", config.field, place.at("field"));
        }
        if (!isGlob(tool)) return entry.factKey ?? tool;
        // A rule cannot list the tools that a glob will match, so they share one key.
        if (tools.has(tool)) entry.factKey ??= tool;
        else place.at(configKey).fault(`"${tool}" needs an entry of its own under "tools"`);
        return entry.factKey ?? tool;
      });
    const index = counts.get(name) ?? 0;
    counts.set(name, index + 1);
    const rule = templateRule(name, config, index, keysOf);
    rules.define(rule.ruleId, rule, place);
  }
}

function versionRuleSet({ value, place }: Placed<PolicyVersion>, catalogue: Catalogue): RuleSetDocument {
  const rules = new Definitions<RuleEntry>("rule");
  for (const [index, rule] of value.rules.entries()) rules.define(rule.ruleId, rule, place.at("rules", index));
  for (const rule of rules.values()) checkRule(rule, { catalogue, mayInfer: true });
  return {
    id: value.policyId,
    ...(value.version !== undefined && { version: String(value.version) }),
    scope: { ...EVERYWHERE, ...value.scope },
    defaultDecision: value.defaultDecision ?? "allow",
    rules: rules.toList(),
  };
}

function checkCombined(combined: Combined, catalogue: Catalogue): void {
  for (const entry of [...combined.internal, ...combined.safeToFetch]) checkDestination(entry);
  for (const { value: entries, place } of combined.destinations.values()) {
    for (const [index, value] of entries.entries()) checkDestination({ value, place: place.at(index) });
  }
  for (const tool of combined.tools.values()) checkTool(tool);
  checkServerNames(combined.tools, combined.include);
  for (const limit of combined.limits.values()) checkLimit(limit, catalogue);
  for (const agent of combined.agents.values()) checkAgent(agent, catalogue, [...combined.agents.keys()]);
  for (const intent of combined.intents.values()) checkIntent(intent, catalogue, [...combined.destinations.keys()]);
}

/** Validates policy files and combines them. Throws INVALID_POLICY, with a line for each fault. */
export function parsePolicy(sources: readonly PolicySource[]): PolicyDocument {
  if (sources.length === 0) throw new ChainbrakeError("INVALID_POLICY", "no policy file was given");
  const faults = new Faults();
  const combined = new Combined();
  const versions: Placed<PolicyVersion>[] = [];
  for (const file of sources.flatMap((source) => readSource(source, faults) ?? [])) {
    if (isPolicyVersion(file.value)) {
      checkPassedOver(file);
      const version = checkShape(policyVersionSchema, file);
      if (version) versions.push(version);
    } else {
      const plain = checkShape(policyFileSchema, file);
      if (plain) combined.add(plain);
    }
  }
  // What a broken file would have defined is unknown, so references to it cannot be judged yet.
  faults.throwIfAny();

  const written = [...combined.rules.keys()];
  expandTemplates(combined);
  const tools = combined.tools.toRecord();
  const catalogue = catalogueOf(combined);
  checkCombined(combined, catalogue);
  for (const id of written) checkRule(combined.rules.get(id) as Placed<RuleEntry>, { catalogue, mayInfer: false });
  const ruleSets = new Definitions<RuleSetDocument>("policy");
  for (const version of versions) {
    ruleSets.define(version.value.policyId, versionRuleSet(version, catalogue), version.place.at("policyId"));
  }
  faults.throwIfAny();

  const rules = combined.rules.toList();
  const own: RuleSetDocument = { id: "policy", scope: EVERYWHERE, defaultDecision: "allow", rules };
  const distinct = (entries: Placed<string>[]) => [...new Set(entries.map(({ value }) => value))];
  return {
    ...(combined.include.length > 0 && { include: combined.include.map(({ value }) => value) }),
    internal: distinct(combined.internal),
    destinations: combined.destinations.toRecord(),
    safeToFetch: distinct(combined.safeToFetch),
    tools,
    ...(combined.agents.size > 0 && { agents: combined.agents.toRecord() }),
    ...(combined.intents.size > 0 && { intents: combined.intents.toRecord() }),
    limits: combined.limits.toList(),
    ruleSets: [...(rules.length > 0 ? [own] : []), ...ruleSets.toList()],
    checks: combined.checks.toRecord(),
  };
}

/**
 * The rules that a policy's `templates` stand for, to put under `rules` or in a PolicyVersion document.
 * Tools are named by their fact keys.
 *
 * @example
 * buildDangerousToolChainRules({ secretThenExternal: { secret: "read_vault", external: "call_webhook" } });
 */
export function buildDangerousToolChainRules(templates: TemplatesInput): RuleEntry[] {
  const faults = new Faults();
  const place = new Place(faults, () => ({ file: "templates", line: 1, column: 1 }));
  const checked = checkShape(templatesSchema, { value: templates, place });
  faults.throwIfAny();
  return TEMPLATE_NAMES.flatMap((name) =>
    (checked?.value[name] ?? []).map((config, index) => templateRule(name, config, index, (tools) => tools)),
  );
}
