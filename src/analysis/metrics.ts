import { stops } from "../engine/index.ts";
import type { Decision } from "../policy/types.ts";
import type { Chain, Verdict } from "./types.ts";

/** Separate figures. There is no blended score. */
export interface Metrics {
  chains: number;
  steps: number;
  verdicts: Record<Verdict, number>;
  decisions: Record<Decision, number>;
  /** Chains in which something needs approval or is blocked, and those in which something is blocked. */
  interrupted: number;
  blocked: number;
  shareInterrupted: number;
  shareIncomplete: number;
  /** Calls that may have happened. */
  unobservedOutcomes: number;
  /** The most frequent first. `tool` is left out for a checkpoint or a prompt. */
  findings: { code: string; count: number; tools: { tool?: string; count: number }[] }[];
}

const byCount = (a: { count: number }, b: { count: number }): number => b.count - a.count;

export class Tally {
  readonly #counts = {
    chains: 0,
    steps: 0,
    verdicts: { within_rules: 0, at_risk: 0, incomplete: 0 },
    decisions: { allow: 0, warn: 0, require_approval: 0, block: 0 },
    interrupted: 0,
    blocked: 0,
    unobservedOutcomes: 0,
  };
  readonly #findings = new Map<string, Map<string | undefined, number>>();

  add(chain: Chain): void {
    const counts = this.#counts;
    counts.chains++;
    counts.steps += chain.steps.length;
    counts.verdicts[chain.verdict]++;
    if (stops(chain.decision)) counts.interrupted++;
    if (chain.decision === "block") counts.blocked++;
    for (const step of chain.steps) {
      counts.decisions[step.decision]++;
      if (step.state === "unobserved") counts.unobservedOutcomes++;
      for (const { code } of step.findings) this.#count(code, step.tool);
    }
    for (const { code } of chain.unattached) this.#count(code, undefined);
  }

  metrics(): Metrics {
    const counts = structuredClone(this.#counts);
    const share = (count: number): number => count / Math.max(counts.chains, 1);
    const findings = Array.from(this.#findings, ([code, byTool]) => {
      const tools = Array.from(byTool, ([tool, count]) => ({ tool, count })).sort(byCount);
      return { code, count: tools.reduce((sum, { count }) => sum + count, 0), tools };
    });
    return {
      ...counts,
      shareInterrupted: share(counts.interrupted),
      shareIncomplete: share(counts.verdicts.incomplete),
      findings: findings.sort(byCount),
    };
  }

  #count(code: string, tool: string | undefined): void {
    const byTool = this.#findings.get(code) ?? new Map();
    this.#findings.set(code, byTool.set(tool, (byTool.get(tool) ?? 0) + 1));
  }
}
