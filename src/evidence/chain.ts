/** Reads one tenant's hash chain in order, checking each link and replaying each record. */
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Table } from "../engine/types.ts";
import { type Head, NO_HEAD, type Query, type StoredRecord } from "../ledger/database.ts";
import { PRUNED, recordScope, SHARED, storedName, unescapeName } from "../ledger/names.ts";
import { Overlay } from "../ledger/overlay.ts";
import type { Seals } from "../ledger/seals.ts";
import type { LedgerRecord } from "../ledger/types.ts";
import { Policies } from "./policies.ts";
import { applyRows, type RowList, type Tally, TaskReplay } from "./replay.ts";

const PAGE_RECORDS = 200;
/** `later` lets the replay drop a task after its last record, which is what bounds its memory. */
const PAGE = `
  SELECT seq, scope, body, hash, (
    SELECT seq FROM records next WHERE next.tenant = own.tenant AND next.scope = own.scope AND next.seq > own.seq
    ORDER BY seq LIMIT 1
  ) AS later
  FROM records own WHERE tenant = ? AND seq > ? ORDER BY seq LIMIT ${PAGE_RECORDS}`;

/** Stands in for the records from `from` to its own `seq`, and keeps the last one's hash. */
export interface Tombstone {
  from: number;
  /** What those records wrote to the rows that tasks share. */
  wrote: RowList;
}

export interface Link {
  seq: number;
  scope: string;
  hash: string;
  previous: string;
  /** Left out for a tombstone. */
  replayed?: {
    record: LedgerRecord;
    task: TaskReplay;
    isLastOfTask: boolean;
    /** The shared rows that it found, those that it wrote, and which of those were new. */
    read: Map<string, unknown>;
    wrote: Map<string, unknown>;
    created: string[];
  };
}

export function tombstoneBody(
  seals: Seals,
  tenant: string,
  previous: string,
  last: Pick<Link, "seq" | "hash">,
  tombstone: Tombstone,
): string {
  const text = JSON.stringify(tombstone);
  return `${seals.tombstone(tenant, previous, `${last.seq}:${last.hash}`, text)} ${text}`;
}

export const storedPolicies = (query: Query): Policies =>
  new Policies(async (hash) => {
    const [row] = await query<{ document: string }>("SELECT document FROM policies WHERE hash = ?", storedName(hash));
    return row?.document;
  });

export class Chain {
  /** The rows that the tenant's tasks share, as replayed so far. */
  readonly shared = new Map<string, unknown>();
  /** The last good link. */
  end = { seq: 0, hash: "" };
  /** Set once every link, and the head, has been found good. */
  isWhole = false;
  readonly label: string;
  readonly #query: Query;
  readonly #seals: Seals;
  readonly #tenant: string;
  readonly #tally: Tally;
  readonly #policies: Policies;
  readonly #tasks = new Map<string, TaskReplay>();

  /** `tenant` is in its stored form. */
  constructor(query: Query, seals: Seals, tenant: string, tally: Tally, policies: Policies = storedPolicies(query)) {
    this.label = `tenant ${JSON.stringify(unescapeName(tenant))}`;
    this.#query = query;
    this.#seals = seals;
    this.#tenant = tenant;
    this.#tally = tally;
    this.#policies = policies;
  }

  /** Ends at the first broken link, since nothing after it can be trusted. */
  async *links(): AsyncGenerator<Link> {
    for (;;) {
      const page = await this.#query<StoredRecord & { later: number | null }>(PAGE, this.#tenant, this.end.seq);
      for (const stored of page) {
        const { seq, scope, hash, later } = stored;
        const link: Link = { seq, scope, hash, previous: this.end.hash };
        const record = scope === PRUNED ? this.#openTombstone(stored) : this.#openRecord(stored);
        if (!record) {
          return this.#tally.note(`${this.label}, record ${this.end.seq + 1}: it was changed, removed or moved`);
        }
        if ("wrote" in record) applyRows(this.shared, record.wrote);
        else link.replayed = await this.#replay(record, scope, later === null);
        this.end = { seq, hash };
        yield link;
      }
      if (page.length < PAGE_RECORDS) return await this.#checkHead();
      // SQLite answers at once, so a service would decide nothing until its export was over.
      await nextTurn();
    }
  }

  #openRecord({ seq, scope, body, hash }: StoredRecord): LedgerRecord | undefined {
    if (seq !== this.end.seq + 1 || hash !== this.#seals.link(this.end.hash, body)) return undefined;
    const record = JSON.parse(body) as LedgerRecord;
    return storedName(record.tenant) === this.#tenant && recordScope(record.task) === scope ? record : undefined;
  }

  #openTombstone({ seq, body, hash }: StoredRecord): Tombstone | undefined {
    const [, seal, text = ""] = /^(\S+) (.*)$/s.exec(String(body)) ?? [];
    if (seal !== this.#seals.tombstone(this.#tenant, this.end.hash, `${seq}:${hash}`, text)) return undefined;
    return JSON.parse(text) as Tombstone;
  }

  async #replay(record: LedgerRecord, scope: string, isLastOfTask: boolean): Promise<Link["replayed"]> {
    const task = this.#tasks.get(scope) ?? new TaskReplay();
    if (isLastOfTask || scope === SHARED) this.#tasks.delete(scope);
    else this.#tasks.set(scope, task);
    const read = new Map<string, unknown>();
    const overlay = new Overlay(noting(this.shared, read));
    const policy = record.entry.kind === "event" ? await this.#policies.compiled(record.entry.policy) : undefined;
    task.apply(record.entry, policy, overlay, this.#tally, () => `${this.label}, record ${record.seq}`);
    const wrote = new Map(overlay.changes);
    const created = [...wrote.keys()].filter((key) => !this.shared.has(key));
    overlay.commit();
    return { record, task, isLastOfTask: isLastOfTask && scope !== SHARED, read, wrote, created };
  }

  async #checkHead(): Promise<void> {
    const [head = NO_HEAD] = await this.#query<Head>(
      "SELECT seq, hash, stamp, seal FROM heads WHERE tenant = ?",
      this.#tenant,
    );
    this.isWhole =
      this.#seals.isGenuine(this.#tenant, head) && head.seq === this.end.seq && head.hash === this.end.hash;
    if (!this.isWhole)
      this.#tally.note(`${this.label}: its records end at ${this.end.seq}, which does not match its sealed head`);
  }
}

function noting(rows: Map<string, unknown>, read: Map<string, unknown>): Table {
  return {
    get(key) {
      const row = rows.get(key);
      if (row !== undefined) read.set(key, row);
      return row;
    },
    set: (key, row) => rows.set(key, row),
    delete: (key) => rows.delete(key),
  };
}
