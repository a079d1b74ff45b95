/** The rows of the task itself and of each call. */
import type { CallState } from "../events/types.ts";
import type { CallFact, TaskFact } from "../facts/types.ts";
import { incomplete, type Lineage } from "./lineage.ts";
import type { Hold } from "./tallies.ts";
import type { State } from "./types.ts";

/** What a later result, or a call that names this one in `after`, needs of it. */
export interface CallRecord
  extends Omit<
    CallFact,
    "type" | "state" | "effect" | "destinations" | "controls" | "links" | "content" | "sentences"
  > {
  state: CallState;
  withheld?: true;
  /** What the call was made on, and then also what its result showed. */
  lineage: Lineage;
  holds?: Hold[];
  /** The labels that it leaves on the places that it writes. */
  leaves?: Lineage;
}

export const taskOnRecord = (state: State): TaskFact | undefined => state.task.get("task") as TaskFact | undefined;

export const callOnRecord = (state: State, id: string): CallRecord | undefined =>
  state.task.get(`call:${id}`) as CallRecord | undefined;

export function saveCall(state: State, record: CallRecord): void {
  state.task.set(`call:${record.id}`, record);
}

export const strayResult = (id: string): Lineage => incomplete(id, `there is a result for ${id}, but no such call`);
