/** Labels that stay on a path or memory key, across tasks. */
import { LABELS } from "../events/types.ts";
import { CLEAN, join, type Lineage, type Origin, unattributed } from "./lineage.ts";
import type { State, Table } from "./types.ts";

type Marks = (typeof LABELS)[number][];

const marksIn = (table: Table, place: string): Marks => (table.get(`place:${place}`) as Marks | undefined) ?? [];

/** A write that is only planned marks the place within its plan. */
export function markPlaces(state: State, places: readonly string[], lineage: Lineage, planned: boolean): void {
  const table = planned ? state.task : state.tenant;
  for (const place of places) {
    const known = marksIn(table, place);
    // With evidence missing, anything may have been written.
    const marks = LABELS.filter(
      (label) => lineage[label] || known.includes(label) || (lineage.missing && label !== "secret"),
    );
    if (marks.length > known.length) table.set(`place:${place}`, marks);
  }
}

export function labelsAt(state: State, places: readonly string[] | undefined, origin: Origin): Lineage {
  let lineage = CLEAN;
  for (const place of places ?? []) {
    lineage = join(lineage, unattributed([...marksIn(state.tenant, place), ...marksIn(state.task, place)], origin));
  }
  return lineage;
}
