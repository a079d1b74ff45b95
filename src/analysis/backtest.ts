/** Compares what two policies decide about the same chains. */
import { stops } from "../engine/index.ts";
import type { Finding } from "../engine/types.ts";
import { DECISIONS, type Decision } from "../policy/types.ts";
import type { Chain } from "./types.ts";

export interface Outcome {
  decision: Decision;
  codes: string[];
}

export interface Change {
  chain: string;
  tenant?: string;
  /** Left out where the change belongs to no call, as with an `input` rule on a task without calls. */
  id?: string;
  tool?: string;
  direction: "stricter" | "looser";
  old: Outcome;
  new: Outcome;
  /** The reason on the stricter side. */
  message?: string;
}

export interface BacktestTotals {
  chains: number;
  steps: number;
  stricter: number;
  looser: number;
  interruptedOld: number;
  interruptedNew: number;
}

interface Decided extends Outcome {
  id?: string;
  tool?: string;
  findings: Finding[];
}

function changeOf(chain: Chain, old: Decided, next: Decided): Change[] {
  if (old.decision === next.decision) return [];
  const isStricter = DECISIONS.indexOf(next.decision) > DECISIONS.indexOf(old.decision);
  const stricter = isStricter ? next : old;
  return [
    {
      chain: chain.id,
      tenant: chain.tenant,
      id: old.id,
      tool: old.tool,
      direction: isStricter ? "stricter" : "looser",
      old: { decision: old.decision, codes: old.codes },
      new: { decision: next.decision, codes: next.codes },
      message: stricter.findings.find(({ decision }) => decision === stricter.decision)?.message,
    },
  ];
}

const asWhole = ({ decision, unattached }: Chain): Decided => ({
  decision,
  codes: unattached.map(({ code }) => code),
  findings: unattached,
});

export class Backtest {
  readonly totals: BacktestTotals = {
    chains: 0,
    steps: 0,
    stricter: 0,
    looser: 0,
    interruptedOld: 0,
    interruptedNew: 0,
  };

  /** Both lists come from the same input. Their order does not depend on the policy, so they pair by position. */
  compare(olds: Chain[], news: Chain[]): Change[] {
    return olds.flatMap((old, index) => this.#compare(old, news[index] as Chain));
  }

  #compare(old: Chain, next: Chain): Change[] {
    const ofSteps = old.steps.flatMap((step, index) => changeOf(old, step, next.steps[index] as Decided));
    const changes = ofSteps.length > 0 ? ofSteps : changeOf(old, asWhole(old), asWhole(next));
    const { totals } = this;
    totals.chains++;
    totals.steps += old.steps.length;
    if (stops(old.decision)) totals.interruptedOld++;
    if (stops(next.decision)) totals.interruptedNew++;
    for (const { direction } of changes) totals[direction]++;
    return changes;
  }
}
