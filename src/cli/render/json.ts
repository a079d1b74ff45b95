import type { Chain } from "../../analysis/types.ts";
import type { Finding } from "../../engine/types.ts";

/** JSON may hold these as they are, but they end a line for some readers, or steer a terminal. */
const UNSAFE_IN_A_LINE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

export function jsonLine(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value).replace(UNSAFE_IN_A_LINE, escaped)}\n`;
}

function publicFinding({ code, decision, rule, ruleSet, message, values, approvers, causes, remedy }: Finding): object {
  return { code, decision, rule, ruleSet, message, values, approvers, causes, remedy };
}

const publicFindings = (findings: Finding[]): object[] | undefined =>
  findings.length > 0 ? findings.map(publicFinding) : undefined;

export function chainLine(chain: Chain): string {
  return jsonLine({
    chain: chain.id,
    tenant: chain.tenant,
    verdict: chain.verdict,
    steps: chain.steps.map(({ id, tool, decision, codes, run, state, findings, advice }) => ({
      id,
      tool,
      decision,
      codes,
      run: chain.parents && run,
      state,
      findings: publicFindings(findings),
      advice,
    })),
    findings: publicFindings(chain.unattached),
  });
}
