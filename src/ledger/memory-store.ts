import { randomBytes } from "node:crypto";
import type { Table } from "../engine/types.ts";
import { ChainbrakeError } from "../errors.ts";
import { keyedDigester } from "./keyed-digester.ts";
import { Overlay } from "./overlay.ts";
import type { Entry, LedgerRecord, RecordQuery, RowQuery, Store, Transaction } from "./types.ts";

const DEFAULT_MAX_TASKS = 50_000;
/** Decisions never read records, so a long task may forget its oldest. It keeps from this many to twice as many. */
const KEPT_RECORDS = 5000;

export interface MemoryStoreOptions {
  /** Past this many open tasks in a tenant, the one idle longest is dropped and its id is refused from then on. */
  maxTasks?: number;
}

interface KeptTask {
  rows: Map<string, unknown>;
  records: LedgerRecord[];
  /** Keys of the guard's tenant rows that name this task. */
  indexed: Set<string>;
  usedAt: number;
}

const NO_ROWS: Table = new Map();

class Tenant {
  readonly rows = new Map<string, unknown>();
  readonly tasks = new Map<string, KeptTask>();
  /** Starting one of these afresh would lose its labels and totals. */
  readonly dropped = new Set<string>();
  seq = 0;
  clock = 0;

  keep(id: string): KeptTask {
    let task = this.tasks.get(id);
    if (!task) {
      task = { rows: new Map(), records: [], indexed: new Set(), usedAt: 0 };
      this.tasks.set(id, task);
    }
    task.usedAt = ++this.clock;
    return task;
  }

  remove(id: string): void {
    for (const key of this.tasks.get(id)?.indexed ?? []) this.rows.delete(key);
    this.tasks.delete(id);
  }

  /** Drops a tenth at a time, so that the sort is rare. */
  dropIdle(maxTasks: number): void {
    const idle = [...this.tasks].filter(([id]) => id !== "").sort(([, a], [, b]) => a.usedAt - b.usedAt);
    for (const [id] of idle.slice(0, Math.max(0, idle.length - Math.ceil(maxTasks * 0.9)))) {
      this.dropped.add(id);
      this.remove(id);
    }
  }
}

class MemoryTransaction implements Transaction {
  readonly tenant: Overlay;
  readonly #name: string;
  readonly #kept: Tenant;
  readonly #tasks: [string, Overlay][] = [];
  readonly #records: LedgerRecord[] = [];

  constructor(name: string, kept: Tenant) {
    this.#name = name;
    this.#kept = kept;
    this.tenant = new Overlay(kept.rows);
  }

  task(id: string): Table {
    for (const [opened, table] of this.#tasks) if (opened === id) return table;
    const rows = this.#kept.tasks.get(id)?.rows;
    if (!rows && this.#kept.dropped.has(id)) {
      throw new ChainbrakeError(
        "NOT_FOUND",
        `Task ${id} was dropped from memory, as too many tasks were open. End finished tasks, or use a durable store.`,
      );
    }
    const table = new Overlay(rows ?? NO_ROWS);
    this.#tasks.push([id, table]);
    return table;
  }

  append(task: string, at: number, entry: Entry): void {
    this.#records.push({ tenant: this.#name, seq: this.#kept.seq + this.#records.length + 1, task, at, entry });
  }

  commit(): void {
    const kept = this.#kept;
    for (const [id, table] of this.#tasks) if (table.changes.size > 0) write(kept.keep(id).rows, table);
    for (const record of this.#records) {
      const { records } = kept.keep(record.task);
      if (records.push(record) > 2 * KEPT_RECORDS) records.splice(0, KEPT_RECORDS);
    }
    kept.seq += this.#records.length;
    for (const [key, row] of this.tenant.changes) {
      if (!key.startsWith("@")) continue;
      const owner = ((row ?? kept.rows.get(key)) as { task?: string } | undefined)?.task;
      const indexed = owner === undefined ? undefined : kept.tasks.get(owner)?.indexed;
      if (row === undefined) indexed?.delete(key);
      else indexed?.add(key);
    }
    this.tenant.commit();
  }
}

function write(rows: Map<string, unknown>, { changes }: Overlay): void {
  for (const [key, row] of changes) {
    if (row === undefined) rows.delete(key);
    else rows.set(key, row);
  }
}

function page<Item, Key>(
  items: Item[],
  keyOf: (item: Item) => Key,
  { after, descending, limit }: { after?: Key; descending?: boolean; limit?: number },
): Item[] {
  const precedes = (a: Key, b: Key): boolean => (descending ? a > b : a < b);
  return items
    .filter((item) => after === undefined || precedes(after, keyOf(item)))
    .sort((a, b) => (precedes(keyOf(a), keyOf(b)) ? -1 : Number(precedes(keyOf(b), keyOf(a)))))
    .slice(0, limit);
}

/** A store that ends with the process. A released task is dropped whole: rows, records and index rows. */
export function memoryStore({ maxTasks = DEFAULT_MAX_TASKS }: MemoryStoreOptions = {}): Store {
  const tenants = new Map<string, Tenant>();
  const policies = new Map<string, string>();
  let isClosed = false;

  function tenantNamed(name: string): Tenant {
    if (isClosed) throw new ChainbrakeError("STORE_UNAVAILABLE", "The store is closed.");
    let tenant = tenants.get(name);
    if (!tenant) {
      tenant = new Tenant();
      tenants.set(name, tenant);
    }
    return tenant;
  }

  return {
    digester: keyedDigester(randomBytes(32)),
    async transact(name, work) {
      const tenant = tenantNamed(name);
      const transaction = new MemoryTransaction(name, tenant);
      const result = work(transaction);
      transaction.commit();
      if (tenant.tasks.size - Number(tenant.tasks.has("")) > maxTasks) tenant.dropIdle(maxTasks);
      return result;
    },
    async rows(query: RowQuery) {
      const found: { tenant: string; key: string; row: unknown }[] = [];
      for (const tenant of query.tenant === undefined ? [...tenants.keys()].sort() : [query.tenant]) {
        for (const [key, row] of tenantNamed(tenant).rows) {
          if (key.startsWith(query.prefix)) found.push({ tenant, key, row });
        }
      }
      return page(found, ({ key }) => key, query);
    },
    async records(query: RecordQuery) {
      const { tasks } = tenantNamed(query.tenant);
      const chosen = query.task === undefined ? [...tasks.values()] : [tasks.get(query.task)];
      return page(
        chosen.flatMap((task) => task?.records ?? []),
        ({ seq }) => seq,
        query,
      );
    },
    async savePolicy(hash, document) {
      policies.set(hash, document);
    },
    policy: async (hash) => policies.get(hash),
    release: async (tenant, task) => tenantNamed(tenant).remove(task),
    async close() {
      isClosed = true;
      tenants.clear();
    },
  };
}
