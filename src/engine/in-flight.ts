/** Effects whose outcome is not known, which a repeat could double. */
import type { CallFact, TaskFact } from "../facts/types.ts";
import type { State, Table } from "./types.ts";

export type Repeatable = Pick<CallFact, "repeatable" | "keyed" | "id" | "tool">;

export interface InFlight {
  attempts: number;
  /** The key that all of them share, if they do. */
  keyed?: string;
  latest: { task?: string; step: string; tool: string };
}

/** An agent's tasks share the row, since a retry often starts a new task. */
function rowOf(state: State, task: TaskFact | undefined, call: Repeatable): [Table, string] {
  const agent = task?.agent;
  return agent === undefined
    ? [state.task, `flight:${call.repeatable}`]
    : [state.tenant, `flight:${JSON.stringify(agent)}${call.repeatable}`];
}

export function inFlight(state: State, task: TaskFact | undefined, call: Repeatable): InFlight | undefined {
  if (call.repeatable === undefined) return undefined;
  const [table, key] = rowOf(state, task, call);
  return table.get(key) as InFlight | undefined;
}

export function takeOff(state: State, task: TaskFact | undefined, call: Repeatable): void {
  if (call.repeatable === undefined) return;
  const [table, key] = rowOf(state, task, call);
  const known = table.get(key) as InFlight | undefined;
  table.set(key, {
    attempts: (known?.attempts ?? 0) + 1,
    keyed: !known || known.keyed === call.keyed ? call.keyed : undefined,
    latest: { task: task?.task, step: call.id, tool: call.tool },
  });
}

export function land(state: State, task: TaskFact | undefined, call: Repeatable): void {
  const known = inFlight(state, task, call);
  if (!known) return;
  const [table, key] = rowOf(state, task, call);
  if (known.attempts > 1) table.set(key, { ...known, attempts: known.attempts - 1 });
  else table.delete(key);
}

type Attempt = Pick<CallFact, "id" | "keyed" | "once" | "operation">;
type Done = Pick<Attempt, "id" | "keyed">;

/** The attempt that already had the effect of an operation that is meant once. */
export const doneBefore = (state: State, { once, operation }: Attempt): Done | undefined =>
  once && (state.task.get(`done:${operation}`) as Done | undefined);

export function noteDone(state: State, { id, keyed, once, operation }: Attempt): void {
  if (once) state.task.set(`done:${operation}`, { id, keyed });
}
