/** What rules can read about each tool, other than its counts and sums: order, maximums, ids, confirmed calls. */
import { MAX_ID_VALUES, MAX_OPEN_CALLS } from "../bounds.ts";
import { compare } from "../facts/decimal.ts";
import type { CallFact } from "../facts/types.ts";
import { callOnRecord } from "./records.ts";
import type { Cause, State } from "./types.ts";

export type Id = string | number;
export type Declared = Pick<CallFact, "id" | "tool" | "factKey" | "amounts" | "ids" | "operation">;

export interface ToolFacts {
  /** Positions among the task's calls that were let through. */
  first: number;
  last: number;
  earliest: { step: string; tool: string };
  latest: { step: string; tool: string };
  succeeded: number;
}

interface Maximum {
  confirmed?: string;
  /** Larger amounts, of calls that may yet turn out to have failed. */
  open: readonly string[];
}

export interface IdList {
  values: readonly Id[];
  capped?: true;
}

const maximumKey = (factKey: string, field: string): string => `max:${factKey}\u001f${field}`;
const listKey = (list: string, factKey: string, field: string): string => `${list}:${factKey}\u001f${field}`;
export const larger = (left: string | undefined, right: string): string =>
  left !== undefined && compare(left, right) >= 0 ? left : right;

export const toolFactsOf = (state: State, factKey: string): ToolFacts | undefined =>
  state.task.get(`tool:${factKey}`) as ToolFacts | undefined;

export function maximumOf(state: State, factKey: string, field: string): string | undefined {
  const row = state.task.get(maximumKey(factKey, field)) as Maximum | undefined;
  return row?.open.reduce<string | undefined>(larger, row.confirmed);
}

export function idsOf(state: State, list: "argValues" | "succeededValues", factKey: string, field: string): IdList {
  return (state.task.get(listKey(list, factKey, field)) as IdList | undefined) ?? { values: [] };
}

function updateMaximums(state: State, call: Declared, change: (row: Maximum, amount: string) => Maximum): void {
  for (const field in call.amounts) {
    const key = maximumKey(call.factKey, field);
    const row = (state.task.get(key) as Maximum | undefined) ?? { open: [] };
    const amount = call.amounts[field] ?? "0";
    if (larger(row.confirmed, amount) !== row.confirmed) state.task.set(key, change(row, amount));
  }
}

const confirm = ({ open }: Maximum, amount: string): Maximum => ({
  confirmed: amount,
  open: open.filter((other) => compare(other, amount) > 0),
});

/** Each id has a row that counts its uses, so the list is rewritten only when an id enters or leaves it. */
function countIds(state: State, name: "argValues" | "succeededValues", call: Declared, change: 1 | -1): void {
  for (const field in call.ids) {
    const key = listKey(name, call.factKey, field);
    for (const id of call.ids[field] ?? []) {
      const useKey = `${key}\u001f${JSON.stringify(id)}`;
      const before = (state.task.get(useKey) as number | undefined) ?? 0;
      if (before > 0 && before + change > 0) {
        state.task.set(useKey, before + change);
        continue;
      }
      const list = idsOf(state, name, call.factKey, field);
      if (list.capped) continue;
      if (change < 0) {
        state.task.delete(useKey);
        state.task.set(key, { values: list.values.filter((value) => value !== id) });
      } else if (list.values.length < MAX_ID_VALUES) {
        state.task.set(useKey, 1);
        state.task.set(key, { values: [...list.values, id] });
      } else state.task.set(key, { values: [], capped: true });
    }
  }
}

export function noteCounted(state: State, call: Declared): void {
  const position = ((state.task.get("position") as number | undefined) ?? 0) + 1;
  const latest = { step: call.id, tool: call.tool };
  const { first = position, earliest = latest, succeeded = 0 } = toolFactsOf(state, call.factKey) ?? {};
  state.task.set("position", position);
  state.task.set(`tool:${call.factKey}`, { first, last: position, earliest, latest, succeeded });
  updateMaximums(state, call, (row, amount) =>
    row.open.length < MAX_OPEN_CALLS ? { ...row, open: [...row.open, amount] } : confirm(row, amount),
  );
  countIds(state, "argValues", call, 1);
}

export function noteReleased(state: State, call: Declared): void {
  updateMaximums(state, call, (row, amount) => {
    const index = row.open.indexOf(amount);
    return index < 0 ? row : { ...row, open: row.open.toSpliced(index, 1) };
  });
  countIds(state, "argValues", call, -1);
}

export function noteSucceeded(state: State, call: Declared): void {
  updateMaximums(state, call, confirm);
  if (call.operation !== undefined) {
    if (state.task.get(`confirmed:${call.operation}`)) return;
    state.task.set(`confirmed:${call.operation}`, 1);
  }
  const facts = toolFactsOf(state, call.factKey);
  if (facts) state.task.set(`tool:${call.factKey}`, { ...facts, succeeded: facts.succeeded + 1 });
  countIds(state, "succeededValues", call, 1);
}

/** The first and latest counted call of each tool. */
export function countedCauses(state: State, factKeys: Iterable<string>): Cause[] {
  return [...factKeys].flatMap((factKey) => {
    const { earliest, latest } = toolFactsOf(state, factKey) ?? {};
    const calls = !earliest || !latest ? [] : earliest.step === latest.step ? [latest] : [earliest, latest];
    return calls.map((call): Cause => {
      const evidence = callOnRecord(state, call.step)?.state === "succeeded" ? "observed" : "inferred";
      return { ...call, fact: "counted", evidence };
    });
  });
}
