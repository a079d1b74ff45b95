/** The three templates, as the ordinary rules that they stand for. */
import { toDecimal } from "../facts/decimal.ts";
import { asNumeric } from "./logic/values.ts";
import type { RuleEntry, Templates } from "./schema.ts";
import type { Decision } from "./types.ts";

export type TemplateName = keyof Templates;
export type TemplateConfig<Name extends TemplateName = TemplateName> = NonNullable<Templates[Name]>[number];

/** Gives the fact keys of the tools under one key of a configuration. */
export type KeysOf = (tools: string[], configKey: string) => string[];

/** The sum of a fact over some tools, against a threshold. */
type Test = [operator: ">" | ">=", keys: string[], fact: string, threshold: number | string];

interface Template<Name extends TemplateName> {
  id: string;
  code: string;
  decision: Decision;
  reason(config: TemplateConfig<Name>): string;
  tests(config: TemplateConfig<Name>, keysOf: KeysOf): Test[];
}

const TEMPLATES: { [Name in TemplateName]-?: Template<Name> } = {
  secretThenExternal: {
    id: "run-tool-chain-secret-then-external",
    code: "run_chain_secret_then_external",
    decision: "block",
    reason: () => "The task both reads a secret and calls a tool that reaches outside.",
    tests: ({ secret, external }, keysOf) => [
      [">", keysOf(secret, "secret"), "calls", 0],
      [">", keysOf(external, "external"), "calls", 0],
    ],
  },
  enumerationThenExport: {
    id: "run-tool-chain-enumeration-then-export",
    code: "run_chain_enumeration_then_export",
    decision: "require_approval",
    reason: ({ field, atLeast }) => `The task both lists records and exports ${atLeast} or more (${field}).`,
    tests: (config, keysOf) => [
      [">", keysOf(config.enumerate, "enumerate"), "calls", 0],
      [">=", keysOf(config.export, "export"), `numericSums.${config.field}`, config.atLeast],
    ],
  },
  repeatedLowValue: {
    id: "run-tool-chain-repeated-low-value-actions",
    code: "run_chain_repeated_low_value",
    decision: "require_approval",
    reason: ({ calls, each, total }) => `${calls} or more calls of at most ${each} each add up to ${total} or more.`,
    tests({ tools, field, calls, total, each }, keysOf) {
      const keys = keysOf(tools, "tools");
      const band = `upTo.${field}.${toDecimal(each)?.replace(".", "_")}`;
      return [
        [">=", keys, `${band}.calls`, calls],
        [">=", keys, `${band}.sum`, total],
      ];
    },
  },
};

export const TEMPLATE_NAMES = Object.keys(TEMPLATES) as TemplateName[];

/** `index` counts the template's configurations from 0, and keeps their rule ids apart. */
export function templateRule(name: TemplateName, config: TemplateConfig, index: number, keysOf: KeysOf): RuleEntry {
  const template = TEMPLATES[name] as Template<TemplateName>;
  const evaluatedFields: string[] = [];
  const and = template.tests(config, keysOf).map(([operator, keys, fact, threshold]) => {
    const paths = [...new Set(keys)].map((key) => `context.run.tools.${key}.${fact}`);
    evaluatedFields.push(...paths);
    const terms = paths.map((path) => ({ var: path }));
    return { [operator]: [terms.length > 1 ? { "+": terms } : (terms[0] ?? 0), asNumeric(threshold)] };
  });
  return {
    ruleId: config.id ?? (index === 0 ? template.id : `${template.id}-${index + 1}`),
    when: { expression: { and } },
    then: {
      decision: config.then ?? template.decision,
      reason: template.reason(config),
      reasonCodes: [template.code],
      ...(config.approvers && { approverGroup: config.approvers }),
      ...(config.suspend && { suspend: config.suspend }),
    },
    execution: { mode: "deterministic" },
    evidence: { evaluatedFields },
  };
}
