/** Works out which totals a call adds to, and which of them have a ceiling. */
import { compare, toDecimal } from "../facts/decimal.ts";
import { changesState } from "../facts/labels.ts";
import type { CallFact, TaskFact } from "../facts/types.ts";
import type { Limit } from "../policy/types.ts";
import type { Charge, Hold } from "./tallies.ts";
import type { State } from "./types.ts";

export interface Ceiling {
  limit: Limit;
  hold: Hold;
  /** Left out where the call lacks a value that the limit needs. */
  charge?: Charge;
  lacks?: string;
}

export interface Charges {
  counts: Hold;
  sums: Hold;
  ceilings: Ceiling[];
}

export const callsKey = (factKey: string): string => `calls:${factKey}`;
export const sumKey = (factKey: string, field: string): string => `sum:${factKey}\u001f${field}`;
export const bandKey = (factKey: string, field: string, bound: string, name: "calls" | "sum"): string =>
  `band:${name}:${bound}:${factKey}\u001f${field}`;

function scopeLimits(task: TaskFact | undefined, call: CallFact): Limit[] {
  const { totals, stateChanges } = task?.scope ?? {};
  const limits: Limit[] = [];
  if (stateChanges !== undefined && changesState(call.effect)) {
    limits.push({ id: "scope.stateChanges", max: toDecimal(stateChanges) ?? "0", per: ["task"] });
  }
  for (const sum in totals) {
    const isDeclared = Object.hasOwn(call.amounts ?? {}, sum) || call.invalidAmounts?.includes(sum);
    if (isDeclared) limits.push({ id: `scope.totals.${sum}`, sum, max: toDecimal(totals[sum]) ?? "0", per: ["task"] });
  }
  return limits;
}

/** Which of the limit's buckets the call falls in. Ids that differ only in case or spacing share one. */
function bucketOf(task: TaskFact | undefined, call: CallFact, per: string): string | undefined {
  if (per === "task" || per === "tenant") return "";
  if (per === "agent" || per === "principal") return task?.[per] ?? "";
  const ids = call.ids?.[per];
  return ids?.length === 1 ? String(ids[0]).normalize("NFKC").trim().toLowerCase() : undefined;
}

function ceilingOf(task: TaskFact | undefined, call: CallFact, limit: Limit, hold: Hold): Ceiling {
  const amount = limit.sum === undefined ? "1" : call.amounts?.[limit.sum];
  if (amount === undefined) return { limit, hold, lacks: limit.sum };
  const buckets = limit.per.map((per) => bucketOf(task, call, per));
  if (buckets.includes(undefined)) return { limit, hold, lacks: limit.per[buckets.indexOf(undefined)] };
  const charge: Charge = { key: `limit:${JSON.stringify([limit.id, limit.sum, limit.withinMs, ...buckets])}`, amount };
  if (!limit.per.includes("task")) charge.shared = true;
  if (charge.shared && limit.sum !== undefined && call.keyed) charge.keyed = call.keyed;
  if (limit.withinMs !== undefined) charge.withinMs = limit.withinMs;
  hold.charges.push(charge);
  return { limit, hold, charge };
}

export function chargesOf(state: State, task: TaskFact | undefined, call: CallFact): Charges {
  const { factKey, amounts, operation, keyed, at } = call;
  const tool = state.policy.tool(call.tool);
  const counts: Hold = {
    group: operation && `operation:${operation}`,
    at,
    charges: [{ key: callsKey(factKey), amount: "1" }],
  };
  const sums: Hold = { group: keyed && `keyed:${keyed}`, at, charges: [] };
  for (const field in amounts) sums.charges.push({ key: sumKey(factKey, field), amount: amounts[field] ?? "0" });
  for (const { field, bound } of tool.bands) {
    const amount = amounts?.[field];
    if (amount === undefined || compare(amount, bound) > 0) continue;
    counts.charges.push({ key: bandKey(factKey, field, bound, "calls"), amount: "1" });
    sums.charges.push({ key: bandKey(factKey, field, bound, "sum"), amount });
  }
  const limits = task?.scope ? [...tool.limits, ...scopeLimits(task, call)] : tool.limits;
  const ceilings = limits.map((limit) => ceilingOf(task, call, limit, limit.sum === undefined ? counts : sums));
  return { counts, sums, ceilings };
}
