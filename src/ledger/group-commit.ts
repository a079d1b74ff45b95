import { setImmediate as nextTurn } from "node:timers/promises";
import { type Job, runBatch } from "./batch.ts";
import { type Database, type Session, unavailable } from "./database.ts";
import { storedTenant } from "./names.ts";
import { RowCache } from "./row-cache.ts";
import { damaged } from "./rows.ts";
import type { Seals } from "./seals.ts";

/** Bounds how long a batch holds the lock and the event loop. */
const MAX_BATCH = 256;
/** Of stored text. Parsed, it takes about twice as much. */
const MAX_CACHE_BYTES = 16 * 1024 * 1024;
const MAX_GATHERING_TURNS = 4;

/** Waits while more keep coming. Otherwise clients fall into groups that take turns, each with a sync of its own. */
async function gather(queue: readonly Job[]): Promise<void> {
  await nextTurn();
  for (let turns = 0, seen = 1; queue.length > seen && turns < MAX_GATHERING_TURNS; turns++) {
    seen = queue.length;
    await nextTurn();
  }
}

/** Transactions that arrive together share one commit, and so one sync of the disk. */
export class GroupCommit {
  readonly #database: Database;
  readonly #seals: Seals;
  readonly #timeoutMs: number;
  /** One queue for each tenant where tenants can write at once, else one for all. */
  readonly #queues = new Map<string, Job[]>();
  readonly #draining = new Set<Promise<void>>();
  /** A batch takes its tenant's cache out, and puts it back only once committed. */
  readonly #caches = new Map<string, RowCache>();
  #cachedBytes = 0;
  #isClosed = false;

  constructor(database: Database, seals: Seals, timeoutMs: number) {
    this.#database = database;
    this.#seals = seals;
    this.#timeoutMs = timeoutMs;
  }

  submit(tenant: string, work: Job["work"]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw unavailable(this.#database.name, "it has been closed");
      const stored = storedTenant(tenant);
      const lane = this.#database.concurrent ? stored : "";
      const job: Job = { tenant, work, deadline: performance.now() + this.#timeoutMs, resolve, reject, trials: 0 };
      const waiting = this.#queues.get(lane);
      if (waiting) return void waiting.push(job);
      const queue = [job];
      this.#queues.set(lane, queue);
      const draining = this.#drain(lane, queue).finally(() => this.#draining.delete(draining));
      this.#draining.add(draining);
    });
  }

  /** Finishes what has been submitted, and takes no more. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#draining);
  }

  async #drain(lane: string, queue: Job[]): Promise<void> {
    while (queue.length > 0) {
      await gather(queue);
      const jobs = queue.splice(0, MAX_BATCH);
      try {
        await this.#commit(jobs);
      } catch (error) {
        const inTime = queue.findIndex(({ deadline }) => deadline > performance.now());
        for (const job of jobs.concat(queue.splice(0, inTime < 0 ? queue.length : inTime))) job.reject(error);
      }
    }
    this.#queues.delete(lane);
  }

  async #commit(jobs: Job[]): Promise<void> {
    const caches = new Map<string, RowCache>();
    await this.#database.transaction((jobs[0] as Job).deadline, async (session) => {
      for (const [tenant, own] of Map.groupBy(jobs, (job) => job.tenant)) {
        const cache = await this.#runTenant(session, storedTenant(tenant), own);
        if (cache) caches.set(storedTenant(tenant), cache);
      }
    });
    for (const [tenant, cache] of caches) this.#putBack(tenant, cache);
    for (const { outcome, resolve, reject } of jobs) {
      if (outcome && "value" in outcome) resolve(outcome.value);
      else reject(outcome?.error);
    }
  }

  async #runTenant(session: Session, tenant: string, jobs: Job[]): Promise<RowCache | undefined> {
    const head = await session.lock(tenant);
    // Writing on would put a fresh seal on a chain that someone had cut short.
    if (!this.#seals.isGenuine(tenant, head)) {
      for (const job of jobs) job.outcome = { error: damaged(`the head of tenant ${JSON.stringify(tenant)}`) };
      return undefined;
    }
    const kept = this.#caches.get(tenant);
    this.#caches.delete(tenant);
    this.#cachedBytes -= kept?.weight ?? 0;
    const cache = kept?.stamp === head.stamp ? kept : new RowCache(tenant, head.stamp, this.#seals);
    await runBatch(session, this.#seals, tenant, head, cache, jobs);
    return cache;
  }

  #putBack(tenant: string, cache: RowCache): void {
    this.#caches.set(tenant, cache);
    this.#cachedBytes += cache.weight;
    if (this.#cachedBytes <= MAX_CACHE_BYTES) return;
    this.#caches.clear();
    this.#cachedBytes = 0;
  }
}
