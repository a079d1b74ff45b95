import type { Cause, Finding, Shown } from "../../engine/types.ts";
import { bold, dim } from "../terminal.ts";
import { clipped, DECISION_STYLE, number, wrapped } from "./text.ts";

const MAX_CAUSES_SHOWN = 6;
const MAX_SENTENCE = 600;
const LABEL_WIDTH = 9;

const CONTRIBUTIONS: Record<Cause["fact"], [observed: string, inferred: string]> = {
  private: ["brought private data", "would bring private data"],
  untrusted: ["brought untrusted content", "would bring untrusted content"],
  secret: ["brought a secret", "would bring a secret"],
  author: ["holds text that the recipient could have written", "would hold text that the recipient could write"],
  counted: ["counts toward the total", "would count toward the total"],
  "in flight": ["has no known outcome", "has no known outcome"],
  missing: ["is not on record", "is not on record"],
};

function causeText({ step, tool, fact, evidence }: Cause): string {
  const name = tool === undefined ? clipped(step) : `${clipped(step)} ${clipped(tool)}`;
  if (fact === "missing") return `${name} ${CONTRIBUTIONS.missing[0]}`;
  return `${name} ${CONTRIBUTIONS[fact][evidence === "observed" ? 0 : 1]} ${dim(`(${evidence})`)}`;
}

const valueText = (value: Shown): string =>
  clipped(Array.isArray(value) ? value.join(", ") || "none" : String(value), 120);

/** One finding: what is wrong, the calls that led to it, the rule, and the way forward. */
export function findingLines(finding: Finding, columns: number, effect?: string): string[] {
  const style = DECISION_STYLE[finding.decision];
  const { code, rule, ruleSet, causes, approvers } = finding;
  const field = (label: string, texts: string[]): string[] =>
    texts
      .flatMap((text) => wrapped(text, columns - LABEL_WIDTH))
      .map((line, index) => dim((index === 0 ? label : "").padEnd(LABEL_WIDTH)) + line);
  const because = causes.slice(0, MAX_CAUSES_SHOWN).map(causeText);
  if (causes.length > MAX_CAUSES_SHOWN) because.push(dim(`and ${number(causes.length - MAX_CAUSES_SHOWN)} more`));
  const values = Object.entries(finding.values ?? {}).map(
    ([name, value]) => `${clipped(name, 120)} = ${valueText(value)}`,
  );
  return [
    style(effect === undefined ? bold(clipped(code)) : `${effect}: ${bold(clipped(code))}`),
    ...wrapped(clipped(finding.message, MAX_SENTENCE), columns),
    ...field("because", because),
    ...field("rule", rule === code ? [] : [clipped(ruleSet ? `${rule} in ${ruleSet}` : rule, 200)]),
    ...field(
      "values",
      values.join(", ").length <= columns - LABEL_WIDTH ? [values.join(", ")].filter(Boolean) : values,
    ),
    ...field("asks", approvers ? [clipped(approvers)] : []),
    ...field("to go on", [clipped(finding.remedy, MAX_SENTENCE)]),
  ];
}
