import type { Table } from "../engine/types.ts";
import { type Changes, type LocalReader, type RemoteReader, type StoredRow, unavailable } from "./database.ts";
import { storedName } from "./names.ts";
import { parseRow, rowText } from "./rows.ts";
import type { Seals } from "./seals.ts";

/** A remote scope with fewer rows than this is read whole, which spares the round trips for its other keys. */
const SAMPLE_ROWS = 64;
const ENTRY_OVERHEAD_BYTES = 100;

interface Scope {
  /** By stored key. `undefined` says that there is no such row. */
  rows: Map<string, unknown>;
  /** `whole`: a key that is not here is not in the database either. */
  known: "nothing" | "part" | "whole";
  /** Stored keys not yet written, each with its original. */
  changed: Map<string, string>;
  /** The length of each row as last written, so that writing it again adds only its growth to the weight. */
  lengths: Map<string, number>;
  table: Table;
}

/** One tenant's rows as of `stamp`, and the changes of the batch in progress. */
export class RowCache {
  stamp: string;
  /** A rough count of the bytes held. */
  weight = ENTRY_OVERHEAD_BYTES;
  /** Set once it has served a batch: no other process has written since. */
  isWarm = false;
  /** How much it has put in the journal since that was last folded. */
  journaled = 0;
  /** Counts the reads that were answered wrongly, because the row had not been fetched. */
  misses = 0;
  /** Set where rows can be read at once, so that no read misses. */
  local: LocalReader | undefined;
  /** A read that failed. It fails the work that made it, even if that caught the error. */
  failure: unknown;
  readonly #tenant: string;
  readonly #seals: Seals;
  readonly #scopes = new Map<string, Scope>();
  readonly #changed = new Map<string, Scope>();
  readonly #wanted = new Map<string, Set<string>>();

  constructor(tenant: string, stamp: string, seals: Seals) {
    this.#tenant = tenant;
    this.stamp = stamp;
    this.#seals = seals;
  }

  table(name: string): Table {
    return this.#scope(name).table;
  }

  async fetchMissing(reader: RemoteReader): Promise<void> {
    const rows = [...this.#wanted].flatMap(([scope, keys]) => [...keys].map((key) => ({ scope, key })));
    const unseen = [...this.#wanted.keys()].filter((name) => this.#scope(name).known === "nothing");
    this.#wanted.clear();
    const found = await reader.fetch(this.#tenant, rows, unseen, SAMPLE_ROWS);
    const counts = new Map<string, number>();
    for (const row of found) {
      counts.set(row.scope, (counts.get(row.scope) ?? 0) + 1);
      if (!this.#scope(row.scope).rows.has(row.key)) this.#keep(row);
    }
    for (const name of unseen) this.#scope(name).known = (counts.get(name) ?? 0) < SAMPLE_ROWS ? "whole" : "part";
    for (const { scope, key } of rows) if (!this.#scope(scope).rows.has(key)) this.#keepAbsent(this.#scope(scope), key);
  }

  /** The last value of each row that changed, ready to store. */
  takeChanges(): Pick<Changes, "written" | "deleted"> {
    const written: StoredRow[] = [];
    const deleted: Changes["deleted"] = [];
    for (const [scope, { rows, changed, lengths }] of this.#changed) {
      for (const [key, original] of changed) {
        const row = rows.get(key);
        if (!lengths.has(key)) this.weight += ENTRY_OVERHEAD_BYTES;
        if (row === undefined) {
          deleted.push({ scope, key });
          continue;
        }
        const stored = { scope, key, value: rowText(key, original, row) };
        stored.value = this.#seals.sealRow(this.#tenant, stored);
        this.weight += stored.value.length - (lengths.get(key) ?? 0);
        lengths.set(key, stored.value.length);
        written.push(stored);
      }
      changed.clear();
    }
    this.#changed.clear();
    return { written, deleted };
  }

  #scope(name: string): Scope {
    const cached = this.#scopes.get(name);
    if (cached) return cached;
    const set = (key: string, row: unknown): void => {
      const stored = storedName(key);
      scope.rows.set(stored, row);
      scope.changed.set(stored, key);
      this.#changed.set(name, scope);
    };
    const table: Table = {
      get: (key) => this.#get(name, scope, storedName(key)),
      set,
      delete: (key) => set(key, undefined),
    };
    const scope: Scope = { rows: new Map(), known: "nothing", changed: new Map(), lengths: new Map(), table };
    this.#scopes.set(name, scope);
    this.weight += 10 * ENTRY_OVERHEAD_BYTES;
    return scope;
  }

  #get(name: string, scope: Scope, key: string): unknown {
    const row = scope.rows.get(key);
    if (row !== undefined || scope.known === "whole" || scope.rows.has(key)) return row;
    if (this.local) return this.#read(this.local, name, scope, key);
    this.misses++;
    this.#wanted.set(name, (this.#wanted.get(name) ?? new Set<string>()).add(key));
    return undefined;
  }

  #read(reader: LocalReader, name: string, scope: Scope, key: string): unknown {
    try {
      if (scope.known === "nothing") scope.known = reader.isEmpty(this.#tenant, name) ? "whole" : "part";
      const value = scope.known === "whole" ? undefined : reader.row(this.#tenant, name, key);
      return value === undefined ? this.#keepAbsent(scope, key) : this.#keep({ scope: name, key, value });
    } catch (error) {
      this.failure = unavailable("database", error);
      throw this.failure;
    }
  }

  #keep(stored: StoredRow): unknown {
    const row = parseRow(this.#seals, this.#tenant, stored);
    this.#scope(stored.scope).rows.set(stored.key, row);
    this.weight += ENTRY_OVERHEAD_BYTES + stored.value.length;
    return row;
  }

  #keepAbsent(scope: Scope, key: string): undefined {
    scope.rows.set(key, undefined);
    this.weight += ENTRY_OVERHEAD_BYTES;
  }
}
