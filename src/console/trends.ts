/** Separate figures over time, from the summaries of tasks. There is no blended score. */
import type { Ledger } from "../server/types.ts";
import { newestFirst, tasksOf } from "./search.ts";
import type { Counts, Trends } from "./types.ts";

const HOUR_MS = 3_600_000;
export const RANGES = {
  "24h": { periodMs: HOUR_MS, count: 24 },
  "7d": { periodMs: 6 * HOUR_MS, count: 28 },
  "30d": { periodMs: 24 * HOUR_MS, count: 30 },
};
const MAX_TASKS_COUNTED = 50_000;
const NONE: Counts = { tasks: 0, calls: 0, stopped: 0, interrupted: 0, blocked: 0, incomplete: 0 };

export async function trendsOf(ledger: Ledger, tenant: string, range: keyof typeof RANGES): Promise<Trends> {
  const { periodMs, count } = RANGES[range];
  const first = (Math.floor(Date.now() / periodMs) - count + 1) * periodMs;
  const periods = Array.from({ length: count }, (_, index) => ({ ...NONE, start: first + index * periodMs }));
  const byCode = new Map<string, number>();
  let counted = 0;
  let countedSince: number | undefined;
  for await (const task of newestFirst(tasksOf(ledger, tenant), ({ cursor }) => cursor)) {
    const at = Date.parse(task.startedAt);
    if (at < first) break;
    if (counted++ === MAX_TASKS_COUNTED) {
      countedSince = at;
      break;
    }
    const period = periods[Math.floor((at - first) / periodMs)];
    if (!period) continue;
    period.tasks++;
    period.calls += task.calls;
    period.stopped += task.stopped;
    period.interrupted += Number(task.stopped > 0);
    period.blocked += Number(task.worst === "block");
    period.incomplete += Number(task.codes.includes("CHAIN_INCOMPLETE"));
    for (const code of task.codes) byCode.set(code, (byCode.get(code) ?? 0) + 1);
  }
  const codes = Array.from(byCode, ([code, tasks]) => ({ code, tasks })).sort((a, b) => b.tasks - a.tasks);
  return { periodMs, periods, codes, countedSince };
}
