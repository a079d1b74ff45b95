/** Running totals, and the charges that calls make on them. */
import { add, negate } from "../facts/decimal.ts";
import type { State, Table } from "./types.ts";
import { addInWindow, sumInWindow } from "./windows.ts";

export interface Tally {
  key: string;
  /** It runs across the tenant's tasks. */
  shared?: true;
  withinMs?: number;
}

export interface Charge extends Tally {
  amount: string;
}

/** Charges that are made together, once for all the attempts that share `group`. */
export interface Hold {
  group?: string;
  charges: Charge[];
  at?: number;
}

interface Group {
  attempts: number;
  hold: Hold;
  planned: boolean;
}

/** Spares tasks without a plan the look-ups in their own rows. */
const HAS_PLAN = "planned";

const read = (table: Table, key: string): string => (table.get(key) as string | undefined) ?? "0";

function totalIn(table: Table, { key, withinMs }: Tally, at: number | undefined): string {
  if (withinMs === undefined || at === undefined) return read(table, key);
  return add(read(table, `${key}@always`), sumInWindow(table, { key, withinMs }, at));
}

/** A shared total, with what this task's plan would add to it. */
export function totalOf(state: State, tally: Tally, at?: number): string {
  const own = tally.shared && !state.task.get(HAS_PLAN) ? "0" : totalIn(state.task, tally, at);
  return tally.shared ? add(own, totalIn(state.tenant, tally, at)) : own;
}

function apply(state: State, { charges, at }: Hold, planned: boolean, sign: 1 | -1): void {
  for (const { key, shared, withinMs, amount } of charges) {
    const table = shared && !planned ? state.tenant : state.task;
    if (shared && planned) state.task.set(HAS_PLAN, 1);
    const change = sign > 0 ? amount : negate(amount);
    table.set(key, add(read(table, key), change));
    if (withinMs === undefined) continue;
    if (at === undefined) table.set(`${key}@always`, add(read(table, `${key}@always`), change));
    else addInWindow(table, { key, withinMs }, at, change, state.live === true);
  }
}

const groupOf = (state: State, group: string | undefined): Group | undefined =>
  group === undefined ? undefined : (state.task.get(group) as Group | undefined);

/** Whether an earlier attempt has already made these charges. */
export const isHeld = (state: State, { group }: Hold): boolean => groupOf(state, group) !== undefined;

export function reserve(state: State, hold: Hold, planned: boolean): void {
  const known = groupOf(state, hold.group);
  const replaces = known?.planned && !planned;
  if (known && replaces) apply(state, known.hold, true, -1);
  if (!known || replaces) apply(state, hold, planned, 1);
  if (hold.group === undefined) return;
  const attempts = (known?.attempts ?? 0) + 1;
  state.task.set(hold.group, known && !replaces ? { ...known, attempts } : { attempts, hold, planned });
}

export function release(state: State, hold: Hold, planned: boolean): void {
  const known = groupOf(state, hold.group);
  if (hold.group === undefined || !known) apply(state, hold, planned, -1);
  else if (known.attempts > 1) state.task.set(hold.group, { ...known, attempts: known.attempts - 1 });
  else {
    apply(state, known.hold, known.planned, -1);
    state.task.delete(hold.group);
  }
}
