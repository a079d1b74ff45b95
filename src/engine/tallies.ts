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
  /** Set where the provider drops repeats, so that other tasks' attempts share the charge. */
  keyed?: string;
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

function addTo(state: State, table: Table, { key, withinMs }: Tally, change: string, at: number | undefined): void {
  table.set(key, add(read(table, key), change));
  if (withinMs === undefined) return;
  if (at === undefined) table.set(`${key}@always`, add(read(table, `${key}@always`), change));
  else addInWindow(table, { key, withinMs }, at, change, state.live === true);
}

/** The tasks that hold one keyed charge, and when it was made. */
interface Holders {
  tasks: number;
  at?: number;
}

const holdersKey = ({ key, keyed }: Charge): string => `holders:${keyed}:${key}`;
const holdersOf = (state: State, charge: Charge): Holders | undefined =>
  charge.keyed === undefined ? undefined : (state.tenant.get(holdersKey(charge)) as Holders | undefined);

/** A charge that has left the window is made again: the provider may have forgotten the key too. */
function isHeldByTenant(state: State, charge: Charge, at: number | undefined): boolean {
  const holders = holdersOf(state, charge);
  if (holders?.at === undefined || at === undefined) return holders !== undefined;
  return Math.abs(at - holders.at) < (charge.withinMs ?? Infinity);
}

function applyKeyed(state: State, charge: Charge, at: number | undefined, sign: 1 | -1): void {
  const known = holdersOf(state, charge);
  const tasks = (known?.tasks ?? 0) + sign;
  const isNew = sign > 0 && !isHeldByTenant(state, charge, at);
  if (isNew) addTo(state, state.tenant, charge, charge.amount, at);
  if (tasks > 0) state.tenant.set(holdersKey(charge), { tasks, at: isNew ? at : known?.at });
  else {
    addTo(state, state.tenant, charge, negate(charge.amount), known?.at);
    state.tenant.delete(holdersKey(charge));
  }
}

function apply(state: State, { charges, at }: Hold, planned: boolean, sign: 1 | -1): void {
  for (const charge of charges) {
    const { shared, keyed, amount } = charge;
    if (shared && planned) state.task.set(HAS_PLAN, 1);
    if (keyed !== undefined && !planned) applyKeyed(state, charge, at, sign);
    else addTo(state, shared && !planned ? state.tenant : state.task, charge, sign > 0 ? amount : negate(amount), at);
  }
}

const groupOf = (state: State, group: string | undefined): Group | undefined =>
  group === undefined ? undefined : (state.task.get(group) as Group | undefined);

/** Whether an earlier attempt has already made this charge. */
export const isHeld = (state: State, { group, at }: Hold, charge: Charge): boolean =>
  groupOf(state, group) !== undefined || isHeldByTenant(state, charge, at);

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
