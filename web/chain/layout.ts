/** Folds a chain to the steps that matter, and gives each run a lane. */
import type { StepView } from "../../src/console/types.ts";
import { type Flow, rankOf } from "./paths.ts";

/** A shorter chain is shown whole. */
const FOLD_FROM = 14;
const SHORTEST_FOLD = 3;
const MOST_NOTABLE = 24;
const MOST_LANES = 6;

export type Row = { step: StepView } | { folded: StepView[] };

function notable(steps: readonly StepView[]): StepView[] {
  const seen = new Set<string>();
  const firstToBring = steps.filter(({ labels }) => seen.size < labels.reduce((all, one) => all.add(one), seen).size);
  const others = steps.filter((step) => rankOf(step) > 0 || step.state === "unobserved" || step.kind === "delegate");
  return [...firstToBring, ...others.sort((a, b) => rankOf(b) - rankOf(a)).slice(0, MOST_NOTABLE)];
}

export function rowsOf(steps: readonly StepView[], selected: StepView, flows: Flow[], opened: Set<string>): Row[] {
  if (steps.length < FOLD_FROM) return steps.map((step) => ({ step }));
  const ends = flows.flatMap(({ sources }) => [sources[0], sources.at(-1)]);
  const kept = new Set([steps[0], steps.at(-1), selected, ...ends, ...notable(steps)]);
  const rows: Row[] = [];
  for (const step of steps) {
    const last = rows.at(-1);
    if (kept.has(step) || opened.has(step.key)) rows.push({ step });
    else if (last && "folded" in last) last.folded.push(step);
    else rows.push({ folded: [step] });
  }
  return rows.flatMap((row) =>
    "folded" in row && row.folded.length < SHORTEST_FOLD ? row.folded.map((step) => ({ step })) : row,
  );
}

export interface Lane {
  run: string;
  column: number;
  parent?: Lane;
  /** Rows. */
  first: number;
  last: number;
}

/** A run that lies wholly within folded rows gets none. Past the last column, runs take turns. */
export function lanesOf(rows: readonly Row[]): Map<string, Lane> {
  const lanes = new Map<string, Lane>();
  rows.forEach((row, index) => {
    for (const { run, parent } of "step" in row ? [row.step] : row.folded) {
      const parentLane = parent === undefined ? undefined : lanes.get(parent);
      if (!lanes.has(run) && "step" in row) {
        const column = lanes.size === 0 ? 0 : 1 + ((lanes.size - 1) % (MOST_LANES - 1));
        lanes.set(run, { run, column, parent: parentLane, first: index, last: index });
      }
      for (const lane of [lanes.get(run), parentLane]) if (lane) lane.last = index;
    }
  });
  return lanes;
}
