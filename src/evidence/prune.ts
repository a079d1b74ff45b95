/** Retention: drops old tasks, and leaves tombstones that keep the chain and the shared rows checkable. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ChainbrakeError } from "../errors.ts";
import { APPROVAL, HELD } from "../guard/approvals.ts";
import type { Suspended } from "../guard/backend-types.ts";
import { SUSPENDED } from "../guard/suspensions.ts";
import { DECLARED, type Declared, OPEN, SUMMARY } from "../guard/task-rows.ts";
import type { Query, Session, StoredRecord, StoredRow } from "../ledger/database.ts";
import { readRows } from "../ledger/durable-store.ts";
import { foldJournal, settleJournal } from "../ledger/journal.ts";
import { PRUNED, SHARED, storedName, unescapeName } from "../ledger/names.ts";
import { type Ledger, type StoreOptions, withLedger } from "../ledger/open-store.ts";
import { damaged, parseRow } from "../ledger/rows.ts";
import type { Seals } from "../ledger/seals.ts";
import { Chain, type Link, tombstoneBody } from "./chain.ts";
import { type RowList, Tally } from "./replay.ts";

/** Bounds the memory of one pass over a chain. */
const PASS_RECORDS = 100_000;
/** Bounds how long the guards wait for one transaction. A task is never split, however long. */
const STEP_RECORDS = 2000;
const PAUSE_MS = 5;

export interface PruneOptions extends StoreOptions {
  /** Drops tasks whose last record is older than this, in milliseconds since 1970. */
  before: number;
  tenant?: string;
  /** Only counts. */
  dryRun?: boolean;
}

export interface Pruned {
  tasks: number;
  records: number;
  /** Old tasks that stay: they have an effect with no outcome, an open approval or a suspension. */
  kept: number;
}

type Piece = Omit<Link, "replayed"> & { wrote: RowList; created: string[] };

interface OldTask {
  scope: string;
  pieces: Piece[];
  approvals: string[];
}

export function pruneLedger(fileOrUrl: string, options: PruneOptions): Promise<Pruned> {
  return withLedger(fileOrUrl, options, async (ledger) => {
    const total: Pruned = { tasks: 0, records: 0, kept: 0 };
    for (const { tenant } of await ledger.database.query<{ tenant: string }>("SELECT tenant FROM heads")) {
      if (options.tenant === undefined || storedName(options.tenant) === tenant)
        await pruneTenant(ledger, tenant, options, total);
    }
    return total;
  });
}

async function pruneTenant(ledger: Ledger, tenant: string, options: PruneOptions, total: Pruned): Promise<void> {
  const { database, seals, timeoutMs } = ledger;
  for (;;) {
    await settleJournal(database, timeoutMs, tenant);
    const { tasks, all } = await database.snapshot((query) => findOld(query, seals, tenant, options.before));
    const isLastPass = options.dryRun || all.tasks === tasks.length;
    for (const step of options.dryRun ? [] : inSteps(tasks)) {
      const dropped = await database.transaction(performance.now() + timeoutMs, (session) =>
        drop(session, seals, tenant, step),
      );
      total.tasks += dropped.length;
      for (const { pieces } of dropped) total.records += pieces.length;
      await sleep(PAUSE_MS);
    }
    if (options.dryRun) {
      total.tasks += all.tasks;
      total.records += all.records;
    }
    if (isLastPass) {
      total.kept += all.kept;
      return;
    }
  }
}

async function findOld(
  query: Query,
  seals: Seals,
  tenant: string,
  before: number,
): Promise<{ tasks: OldTask[]; all: Pruned }> {
  const tally = new Tally();
  const underWay = new Map<string, Piece[]>();
  const busy = await busyTasks(query, seals, unescapeName(tenant));
  const recent = new Set<string>();
  const tasks: OldTask[] = [];
  const all: Pruned = { tasks: 0, records: 0, kept: 0 };
  for await (const { replayed, ...link } of new Chain(query, seals, tenant, tally).links()) {
    const { scope } = link;
    if (!replayed || scope === SHARED) continue;
    if (replayed.record.at >= before || recent.has(scope)) {
      underWay.delete(scope);
      if (replayed.isLastOfTask) recent.delete(scope);
      else recent.add(scope);
      continue;
    }
    const pieces = underWay.get(scope) ?? [];
    underWay.set(scope, pieces);
    pieces.push({
      ...link,
      wrote: [...replayed.wrote].map(([key, row]) => [key, row ?? null]),
      created: replayed.created,
    });
    if (!replayed.isLastOfTask) continue;
    underWay.delete(scope);
    if (busy.has(replayed.record.task)) {
      all.kept++;
      continue;
    }
    if (all.records < PASS_RECORDS) tasks.push({ scope, pieces, approvals: [...replayed.task.approvals.keys()] });
    all.tasks++;
    all.records += pieces.length;
  }
  if (tally.problems.length === 0) return { tasks, all };
  throw new ChainbrakeError(
    "STORE_UNAVAILABLE",
    `The ledger is not whole, and pruning would hide it: ${tally.problems[0]}.`,
  );
}

/** Tasks with an open reservation, a pending approval or a suspension. */
async function busyTasks(query: Query, seals: Seals, tenant: string): Promise<Set<string>> {
  const rows = async <Row>(prefix: string) =>
    (await readRows(query, seals, { tenant, prefix })).map(({ row }) => row as Row);
  const waiting = [...(await rows<{ task: string }>(OPEN)), ...(await rows<{ task: string }>(HELD))];
  const suspended = await rows<Suspended>(SUSPENDED);
  return new Set([
    ...waiting.map(({ task }) => task),
    ...suspended.flatMap(({ target, name, incident }) => (target === "task" ? name : (incident?.task ?? []))),
  ]);
}

function* inSteps(tasks: OldTask[]): Generator<OldTask[]> {
  let step: OldTask[] = [];
  let records = 0;
  for (const task of tasks) {
    step.push(task);
    records += task.pieces.length;
    if (records < STEP_RECORDS) continue;
    yield step;
    step = [];
    records = 0;
  }
  if (step.length > 0) yield step;
}

async function drop(session: Session, seals: Seals, tenant: string, tasks: OldTask[]): Promise<OldTask[]> {
  const { query } = session;
  const head = await session.lock(tenant);
  if (!seals.isGenuine(tenant, head)) throw damaged(`the head of tenant ${JSON.stringify(tenant)}`);
  await foldJournal(session, tenant, head);
  const dropped: OldTask[] = [];
  const sharedKeys: string[] = [];
  for (const task of tasks) {
    const [last] = await query<{ seq: number }>(
      "SELECT max(seq) AS seq FROM records WHERE tenant = ? AND scope = ?",
      tenant,
      task.scope,
    );
    // It has gone on since the chain was read.
    if (last?.seq !== task.pieces.at(-1)?.seq) continue;
    const [declared] = await query<StoredRow>(
      "SELECT scope, key, value FROM state WHERE tenant = ? AND scope = ? AND key = ?",
      tenant,
      task.scope,
      DECLARED,
    );
    if (declared) sharedKeys.push(SUMMARY + (parseRow(seals, tenant, declared) as Declared).cursor);
    for (const id of task.approvals) sharedKeys.push(APPROVAL + id);
    await query("DELETE FROM records WHERE tenant = ? AND scope = ?", tenant, task.scope);
    await query("DELETE FROM state WHERE tenant = ? AND scope = ?", tenant, task.scope);
    dropped.push(task);
  }
  const records = tombstones(
    seals,
    tenant,
    dropped.flatMap(({ pieces }) => pieces),
  );
  const deleted = sharedKeys.map((key) => ({ scope: SHARED, key: storedName(key) }));
  await session.write({
    tenant,
    head: seals.head(tenant, { ...head, stamp: randomUUID() }),
    written: [],
    deleted,
    records,
  });
  return dropped;
}

/** Leaves out the rows that came and went within the stretch. */
function netWrites(stretch: Piece[]): RowList {
  const rows = new Map<string, unknown>();
  const born = new Set<string>();
  for (const { wrote, created } of stretch) {
    for (const key of created) if (!rows.has(key)) born.add(key);
    for (const [key, row] of wrote) rows.set(key, row);
  }
  return [...rows].filter(([key, row]) => row !== null || !born.has(key));
}

/** One for each unbroken stretch of records. */
function tombstones(seals: Seals, tenant: string, pieces: Piece[]): StoredRecord[] {
  const stretches: Piece[][] = [];
  for (const piece of pieces.sort((a, b) => a.seq - b.seq)) {
    const stretch = stretches.at(-1);
    if (stretch?.at(-1)?.seq === piece.seq - 1) stretch.push(piece);
    else stretches.push([piece]);
  }
  return stretches.map((stretch) => {
    const [first, last] = [stretch[0], stretch.at(-1)] as [Piece, Piece];
    const wrote = netWrites(stretch);
    const body = tombstoneBody(seals, tenant, first.previous, last, { from: first.seq, wrote });
    return { seq: last.seq, scope: PRUNED, body, hash: last.hash };
  });
}
