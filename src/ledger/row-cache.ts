import type { Table } from "../engine/types.ts";
import { type Changes, type LocalReader, type RemoteReader, type StoredRow, unavailable } from "./database.ts";
import { storedName } from "./names.ts";
import { keyOfRow, parseRow, rowText } from "./rows.ts";
import type { Seals } from "./seals.ts";

/** A remote scope with fewer rows than this is read whole, which spares the round trips for its other keys. */
const SAMPLE_ROWS = 64;
const ENTRY_OVERHEAD_BYTES = 100;

interface Entry {
  scope: string;
  key: string;
  /** `undefined` says that there is no such row. */
  row: unknown;
  /** As last read or written, so that writing it again adds only its growth to the weight. */
  length: number;
  isChanged: boolean;
}

interface Scope {
  name: string;
  entries: Map<string, Entry>;
  /** `whole`: a key that is not here is not in the database either. */
  known: "nothing" | "part" | "whole";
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
  readonly #changed: Entry[] = [];
  readonly #wanted = new Map<Scope, Set<string>>();

  constructor(tenant: string, stamp: string, seals: Seals) {
    this.#tenant = tenant;
    this.stamp = stamp;
    this.#seals = seals;
  }

  table(name: string): Table {
    return this.#scope(name).table;
  }

  async fetchMissing(reader: RemoteReader): Promise<void> {
    const wanted = [...this.#wanted].flatMap(([scope, keys]) => [...keys].map((key) => ({ scope, key })));
    const unseen = [...this.#wanted.keys()].filter(({ known }) => known === "nothing");
    this.#wanted.clear();
    const found = await reader.fetch(
      this.#tenant,
      wanted.map(({ scope, key }) => ({ scope: scope.name, key: storedName(key) })),
      unseen.map(({ name }) => name),
      SAMPLE_ROWS,
    );
    const counts = new Map<string, number>();
    for (const stored of found) {
      counts.set(stored.scope, (counts.get(stored.scope) ?? 0) + 1);
      const scope = this.#scope(stored.scope);
      const key = keyOfRow(this.#seals, this.#tenant, stored);
      if (!scope.entries.has(key)) this.#keep(scope, key, stored);
    }
    for (const scope of unseen) scope.known = (counts.get(scope.name) ?? 0) < SAMPLE_ROWS ? "whole" : "part";
    for (const { scope, key } of wanted) if (!scope.entries.has(key)) this.#keep(scope, key);
  }

  /** The last value of each row that changed, ready to store. */
  takeChanges(): Pick<Changes, "written" | "deleted"> {
    const written: StoredRow[] = [];
    const deleted: Changes["deleted"] = [];
    for (const entry of this.#changed.splice(0)) {
      entry.isChanged = false;
      const { scope, row } = entry;
      const key = storedName(entry.key);
      if (row === undefined) {
        deleted.push({ scope, key });
        continue;
      }
      const stored = { scope, key, value: rowText(key, entry.key, row) };
      stored.value = this.#seals.sealRow(this.#tenant, stored);
      this.weight += stored.value.length - entry.length;
      entry.length = stored.value.length;
      written.push(stored);
    }
    return { written, deleted };
  }

  #scope(name: string): Scope {
    const cached = this.#scopes.get(name);
    if (cached) return cached;
    const table: Table = {
      get: (key) => this.#get(scope, key),
      set: (key, row) => this.#set(scope, key, row),
      delete: (key) => this.#set(scope, key, undefined),
    };
    const scope: Scope = { name, entries: new Map(), known: "nothing", table };
    this.#scopes.set(name, scope);
    this.weight += 10 * ENTRY_OVERHEAD_BYTES;
    return scope;
  }

  #set(scope: Scope, key: string, row: unknown): void {
    const entry = scope.entries.get(key) ?? this.#keep(scope, key);
    entry.row = row;
    if (!entry.isChanged) this.#changed.push(entry);
    entry.isChanged = true;
  }

  #get(scope: Scope, key: string): unknown {
    const entry = scope.entries.get(key);
    if (entry || scope.known === "whole") return entry?.row;
    if (this.local) return this.#read(this.local, scope, key);
    this.misses++;
    this.#wanted.set(scope, (this.#wanted.get(scope) ?? new Set<string>()).add(key));
    return undefined;
  }

  #read(reader: LocalReader, scope: Scope, key: string): unknown {
    try {
      if (scope.known === "nothing") scope.known = reader.isEmpty(this.#tenant, scope.name) ? "whole" : "part";
      if (scope.known === "whole") return undefined;
      const place = { scope: scope.name, key: storedName(key) };
      const value = reader.row(this.#tenant, place.scope, place.key);
      return this.#keep(scope, key, value === undefined ? undefined : { ...place, value }).row;
    } catch (error) {
      this.failure = unavailable("database", error);
      throw this.failure;
    }
  }

  #keep({ name, entries }: Scope, key: string, stored?: StoredRow): Entry {
    const row = stored && parseRow(this.#seals, this.#tenant, stored);
    const entry: Entry = { scope: name, key, row, length: stored?.value.length ?? 0, isChanged: false };
    entries.set(key, entry);
    this.weight += ENTRY_OVERHEAD_BYTES + entry.length;
    return entry;
  }
}
