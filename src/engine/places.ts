/** Labels that stay on a path or memory key, across tasks. */
import { LABELS, type Label } from "../events/types.ts";
import { CLEAN, join, type Lineage, type Origin, unattributed } from "./lineage.ts";
import type { CallRecord } from "./records.ts";
import type { State, Table } from "./types.ts";

/** How many writes brought each label, so that one that fails takes back only its own. */
type Marks = Partial<Record<Label, number>>;

const marksIn = (table: Table, place: string): Marks => (table.get(`place:${place}`) as Marks | undefined) ?? {};

/** A write that is only planned marks the place within its plan. */
export function markPlaces(
  state: State,
  call: Pick<CallRecord, "writesPlaces" | "leaves">,
  planned: boolean,
  change: 1 | -1,
): void {
  const { writesPlaces = [], leaves = CLEAN } = call;
  // With evidence missing, anything may have been written.
  const labels = LABELS.filter((label) => leaves[label] || (leaves.missing && label !== "secret"));
  if (labels.length === 0) return;
  const table = planned ? state.task : state.tenant;
  for (const place of writesPlaces) {
    const marks = { ...marksIn(table, place) };
    for (const label of labels) marks[label] = (marks[label] ?? 0) + change;
    table.set(`place:${place}`, marks);
  }
}

export function labelsAt(state: State, places: readonly string[] | undefined, origin: Origin): Lineage {
  let lineage = CLEAN;
  for (const place of places ?? []) {
    const [done, planned] = [marksIn(state.tenant, place), marksIn(state.task, place)];
    const labels = LABELS.filter((label) => done[label] || planned[label]);
    lineage = join(lineage, unattributed(labels, origin));
  }
  return lineage;
}
