/** What must hold after any run. Each returns its violations. */
import { Policies } from "../../../src/evidence/policies.ts";
import { Tally, TaskReplay } from "../../../src/evidence/replay.ts";
import { answerOf } from "../../../src/guard/answers.ts";
import type { LedgerRecord, Store } from "../../../src/ledger/types.ts";
import { type Call, HOUR, MAX, type World } from "./world.ts";

const sumOf = (calls: Call[]) => calls.reduce((sum, { request }) => sum + (request.args.amount ?? 0), 0);

function* callRecords(records: LedgerRecord[]) {
  for (const { task, at, entry } of records) {
    if (entry.kind === "event" && entry.fact.type === "call") yield { task, at, entry, fact: entry.fact };
  }
}

export function* noLimitPassed({ calls }: World, records: LedgerRecord[]): Iterable<string> {
  const effects = (tool: string) => calls.filter(({ request, ran }) => request.tool === tool && ran?.tookEffect);
  const unapproved = effects("pay").filter(({ ran }) => !ran?.approval);
  for (const [task, paid] of Map.groupBy(unapproved, ({ task }) => task)) {
    if (sumOf(paid) > MAX.payments) yield `limit passed: ${task} paid ${sumOf(paid)} without approval`;
  }
  for (const [task, refunds] of Map.groupBy(effects("refund"), ({ task }) => task)) {
    if (sumOf(refunds) > MAX.refunds) yield `limit passed: ${task} refunded ${sumOf(refunds)}`;
  }
  // A window counts a call from when it was allowed. If that answer was lost, only the ledger knows the time.
  const allowed = [...callRecords(records)].filter(({ fact }) => fact.state === "authorized");
  const times = new Map(allowed.map(({ fact, at }) => [fact.id, at]));
  const timeOf = ({ request }: Call) => times.get(request.id) as number;
  for (const [agent, refunds] of Map.groupBy(effects("refund"), ({ agent }) => agent)) {
    for (const from of refunds.map(timeOf)) {
      const sum = sumOf(refunds.filter((call) => timeOf(call) >= from && timeOf(call) < from + HOUR));
      if (sum > MAX.hourly) yield `limit passed: ${agent} refunded ${sum} in an hour`;
    }
  }
}

export function* noApprovalMisused({ calls, approved, asked }: World): Iterable<string> {
  const used = new Set<string>();
  const subjectOf = ({ task, request }: Call) => JSON.stringify([task, request.tool, request.args]);
  for (const call of calls) {
    const { approval: id, at = 0 } = call.ran ?? {};
    if (id === undefined) continue;
    if (used.has(id)) yield `approval misused: ${id} let a second call through`;
    if (at >= (approved.get(id)?.expiresAt ?? 0)) yield `approval misused: ${id} was expired, or never given`;
    if (subjectOf(asked.get(id) ?? call) !== subjectOf(call)) yield `approval misused: ${id} was for another call`;
    used.add(id);
  }
}

/** `open` are the ids of the calls that the guard lists as waiting for an outcome. */
export function* nothingLost({ answers, calls }: World, records: LedgerRecord[], open: Set<string>): Iterable<string> {
  const recorded = [...callRecords(records)].map(({ task, entry }) => {
    const { id, decision } = answerOf(task, entry);
    return `${id} ${entry.refused ? "block" : decision}`;
  });
  for (const { entry } of records) if (entry.kind === "refusal") recorded.push(`${entry.step} block`);
  const unclaimed = Map.groupBy(recorded, (key) => key);
  for (const { id, decision } of answers) {
    if (!unclaimed.get(`${id} ${decision}`)?.pop()) yield `decision lost: the ${decision} for ${id} is not on record`;
  }
  const facts = records.flatMap(({ entry }) => (entry.kind === "event" ? entry.fact : []));
  const confirmed = new Set(
    facts.flatMap((fact) => (fact.type === "result" && fact.state === "succeeded" ? fact.id : [])),
  );
  for (const { request, ran } of calls) {
    const isKnown = confirmed.has(request.id) || open.has(request.id);
    if (ran?.tookEffect && request.args.amount && !isKnown) yield `effect lost: ${request.id} is neither done nor open`;
  }
}

export async function allDerivable(store: Store, records: LedgerRecord[]): Promise<string[]> {
  const policies = new Policies((hash) => store.policy(hash));
  const [tally, tenant, replays] = [new Tally(), new Map(), new Map<string, TaskReplay>()];
  for (const { task, seq, entry } of records) {
    const replay = replays.get(task) ?? new TaskReplay();
    replays.set(task, replay);
    const policy = entry.kind === "event" ? await policies.compiled(entry.policy) : undefined;
    replay.apply(entry, policy, tenant, tally, () => `not derivable: record ${seq}`);
  }
  return tally.problems;
}
