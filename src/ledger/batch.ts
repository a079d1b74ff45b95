/** Runs a tenant's transactions one after another inside one database transaction. */
import { randomUUID } from "node:crypto";
import type { Head, Session, StoredRecord } from "./database.ts";
import { appendToJournal, foldJournal } from "./journal.ts";
import { recordScope, SHARED, taskScope } from "./names.ts";
import { Overlay } from "./overlay.ts";
import type { RowCache } from "./row-cache.ts";
import type { Seals } from "./seals.ts";
import type { LedgerRecord, Transaction } from "./types.ts";

/** Runs of a job, ahead of its turn, to learn which rows it needs. The bound keeps a batch's cost linear. */
const MAX_TRIAL_RUNS = 6;
/** A smaller batch shows a quiet ledger, whose rows are best written in place at once. */
const MIN_JOURNALED_BATCH = 8;
/**
 * Bounds the pause for a fold, and the work that is left to the next process. The rarer the folds, the fewer times a
 * busy row is written; but a remote fold must end well within a transaction's time-out.
 */
const MAX_JOURNAL_CHARACTERS = { local: 8 * 1024 * 1024, remote: 2 * 1024 * 1024 };

export interface Job {
  tenant: string;
  work(transaction: Transaction): unknown;
  deadline: number;
  resolve(value: unknown): void;
  reject(error: unknown): void;
  trials: number;
  /** Known before the commit, and told after it. */
  outcome?: { value: unknown } | { error: unknown };
}

interface Attempt {
  outcome: NonNullable<Job["outcome"]>;
  overlays: Map<string, Overlay>;
  records: Omit<StoredRecord, "hash">[];
}

/** `tenant` is in its stored form. The session holds its lock, and `cache` is as of `head`. */
export async function runBatch(
  session: Session,
  seals: Seals,
  tenant: string,
  head: Head,
  cache: RowCache,
  jobs: Job[],
): Promise<void> {
  const { reader } = session;
  const records: StoredRecord[] = [];
  let { seq, hash } = head;
  cache.local = "row" in reader ? reader : undefined;
  if (!cache.isWarm || cache.journaled > MAX_JOURNAL_CHARACTERS[cache.local ? "local" : "remote"]) {
    await foldJournal(session, tenant, head);
    cache.journaled = 0;
  }
  // A row written in place would be overwritten by an older one that still waits in the journal.
  const isJournaled = cache.journaled > 0 || (cache.isWarm && jobs.length >= MIN_JOURNALED_BATCH);
  cache.isWarm = true;

  for (let turn = 0; turn < jobs.length; ) {
    const job = jobs[turn] as Job;
    const misses = cache.misses;
    const attempt = run(job, cache, seq);
    if (cache.misses > misses && "fetch" in reader) {
      for (const later of jobs.slice(turn + 1)) if (later.trials++ < MAX_TRIAL_RUNS) run(later, cache, seq);
      await cache.fetchMissing(reader);
      continue;
    }
    turn++;
    job.outcome = attempt.outcome;
    if ("error" in attempt.outcome) continue;
    for (const overlay of attempt.overlays.values()) overlay.commit();
    for (const { scope, body } of attempt.records) {
      hash = seals.link(hash, body);
      records.push({ seq: ++seq, scope, body, hash });
    }
  }

  const rows = cache.takeChanges();
  if (rows.written.length + rows.deleted.length + records.length === 0) return;
  if (isJournaled) cache.journaled = await appendToJournal(session.query, tenant, cache.journaled, rows);
  cache.stamp = randomUUID();
  const inPlace = isJournaled ? { written: [], deleted: [] } : rows;
  await session.write({ tenant, head: seals.head(tenant, { seq, hash, stamp: cache.stamp }), ...inPlace, records });
}

function run({ tenant, work }: Job, cache: RowCache, lastSeq: number): Attempt {
  const overlays = new Map<string, Overlay>();
  const records: Attempt["records"] = [];
  const overlayOf = (scope: string): Overlay => {
    let overlay = overlays.get(scope);
    if (!overlay) {
      overlay = new Overlay(cache.table(scope));
      overlays.set(scope, overlay);
    }
    return overlay;
  };
  let outcome: Attempt["outcome"];
  try {
    const value = work({
      task: (id) => overlayOf(taskScope(id)),
      tenant: overlayOf(SHARED),
      append(task, at, entry) {
        const record: LedgerRecord = { tenant, seq: lastSeq + records.length + 1, task, at, entry };
        records.push({ seq: record.seq, scope: recordScope(task), body: JSON.stringify(record) });
      },
    });
    outcome = { value };
  } catch (error) {
    outcome = { error };
  }
  if (cache.failure) outcome = { error: cache.failure };
  cache.failure = undefined;
  return { outcome, overlays, records };
}
