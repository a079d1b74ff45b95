/** Which steps matter, and what led to them. */
import type { StepView } from "../../src/console/types.ts";
import type { Cause, Finding } from "../../src/engine/types.ts";
import { DECISIONS, type Decision } from "../../src/policy/types.ts";

export const rankOf = ({ decision }: { decision: Decision }): number => DECISIONS.indexOf(decision);

export const strictestFirst = (findings: readonly Finding[]): Finding[] =>
  findings.toSorted((a, b) => rankOf(b) - rankOf(a));

/** The step to open with: one that waits for a person, else the first of the strictest, else a lost outcome. */
export function mostTelling(steps: readonly StepView[]): StepView | undefined {
  const strictest = steps.reduce((rank, step) => Math.max(rank, rankOf(step)), 1);
  return (
    steps.find(({ approval }) => approval?.status === "pending") ??
    steps.find((step) => rankOf(step) === strictest) ??
    steps.find(({ state }) => state === "unobserved")
  );
}

/** Ids can repeat, so of the steps before `sink` the one that brought the label is preferred. */
export function stepBehind(steps: readonly StepView[], sink: StepView, cause: Pick<Cause, "step"> & Partial<Cause>) {
  const earlier = steps.filter(({ id, seq }) => id === cause.step && seq < sink.seq);
  return earlier.find(({ labels }) => labels.some((label) => label === cause.fact)) ?? earlier.at(-1);
}

export interface Flow extends Pick<Cause, "fact" | "evidence"> {
  /** In order. Only a total has several: the engine names its first and last call. */
  sources: StepView[];
}

const MOST_FLOWS = 4;
const hasCounted = ({ state }: StepView): boolean => state !== "denied" && state !== "failed";

/** The paths into a step: the causes of its findings or, with none, the labels that it carries. */
export function flowsInto(steps: readonly StepView[], sink: StepView): Flow[] {
  const causes =
    sink.findings.length > 0 ? strictestFirst(sink.findings).flatMap(({ causes }) => causes) : sink.lineage;
  const flows = new Map<string, Flow>();
  for (const cause of causes) {
    const source = stepBehind(steps, sink, cause);
    if (!source) continue;
    const { fact, evidence, tool } = cause;
    const key = fact === "counted" ? `total ${tool}` : `step ${source.key}`;
    const flow = flows.get(key);
    const first = flow?.sources[0];
    if (!flow || !first) flows.set(key, { fact, evidence, sources: [source] });
    else if (fact === "counted" && source.seq > first.seq) {
      const between = steps.filter((step) => step.tool === tool && step.seq >= first.seq && step.seq <= source.seq);
      const weakest = evidence === "inferred" ? evidence : flow.evidence;
      flows.set(key, { fact, evidence: weakest, sources: between.filter(hasCounted) });
    }
  }
  return [...flows.values()].filter(({ sources }) => sources.length > 0).slice(0, MOST_FLOWS);
}
