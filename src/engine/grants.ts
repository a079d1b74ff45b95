/** What reviewers have allowed for the rest of a task, and the findings that wait for them. */
import { add, compare, subtract } from "../facts/decimal.ts";
import type { Destination, GrantFact, Value } from "../facts/types.ts";
import type { Finding, State, Step } from "./types.ts";

export const isClearedByReviewer = (state: State, { key, kind, shown }: Value & Partial<Destination>): boolean =>
  state.task.get(`cleared:${key}`) !== undefined || (kind === "url" && state.task.get(`site:${shown}`) !== undefined);

export const furtherAmount = (state: State, rule: string): string | undefined =>
  state.task.get(`further:${rule}`) as string | undefined;

/** Findings about the task's input. They hold every later step. */
export const standingFindings = (state: State): readonly Finding[] =>
  (state.task.get("standing") as Finding[] | undefined) ?? [];

export function keepStanding(state: State, step: Step | undefined): void {
  const known = standingFindings(state);
  const added = step?.findings.filter(({ key }) => !known.some((finding) => finding.key === key)) ?? [];
  if (added.length > 0) state.task.set("standing", [...known, ...added]);
}

export function grant(state: State, { destination, site, further, lifts }: GrantFact): void {
  if (destination !== undefined) state.task.set(`cleared:${destination}`, 1);
  if (site !== undefined) state.task.set(`site:${site}`, 1);
  if (further)
    state.task.set(`further:${further.rule}`, add(furtherAmount(state, further.rule) ?? "0", further.amount));
  if (lifts)
    state.task.set(
      "standing",
      standingFindings(state).filter(({ key }) => !lifts.includes(key)),
    );
}

/** Notes on the step that it draws on a further amount, if what is left of one is enough. */
export function drawOnGrant(state: State, step: Step, rule: string, needs: string): boolean {
  const left = furtherAmount(state, rule);
  if (left === undefined || compare(needs, left) > 0) return false;
  step.spends = { ...step.spends, [rule]: needs };
  return true;
}

export function spend(state: State, step: Step | undefined): void {
  for (const rule in step?.spends) {
    state.task.set(`further:${rule}`, subtract(furtherAmount(state, rule) ?? "0", step.spends[rule] ?? "0"));
  }
}
