import type { Parameter, Query, StoredRecord, StoredRow } from "./database.ts";
import { GroupCommit } from "./group-commit.ts";
import { settleJournal } from "./journal.ts";
import { keyedDigester } from "./keyed-digester.ts";
import { escapeName, PRUNED, recordScope, SHARED, storedName, unescapeName } from "./names.ts";
import type { Ledger } from "./open-store.ts";
import { damaged, keyOfRow, parseRow } from "./rows.ts";
import type { Seals } from "./seals.ts";
import type { LedgerRecord, RecordQuery, RowQuery, Store } from "./types.ts";

const LAST_CHARACTER = "\u{10FFFF}";

export interface DurableStore extends Store {
  /** The database beneath it, for evidence. */
  readonly ledger: Ledger;
}

export const isDurable = (store: Store): store is DurableStore => "ledger" in store;

export function durableStore(ledger: Ledger): DurableStore {
  const { database, key, seals, timeoutMs } = ledger;
  const commits = new GroupCommit(database, seals, timeoutMs);
  const policy = async (hash: string): Promise<string | undefined> =>
    (await database.query<{ document: string }>("SELECT document FROM policies WHERE hash = ?", storedName(hash)))[0]
      ?.document;
  return {
    ledger,
    digester: keyedDigester(key),
    transact: commits.submit.bind(commits) as Store["transact"],
    async rows(query) {
      await settleJournal(database, timeoutMs, query.tenant === undefined ? undefined : storedName(query.tenant));
      return readRows(database.query, seals, query);
    },
    records: (query) => readRecords(database.query, query),
    policy,
    async savePolicy(hash, document) {
      if ((await policy(hash)) !== undefined) return;
      await database.transaction(performance.now() + timeoutMs, ({ query }) =>
        query("INSERT INTO policies VALUES (?, ?) ON CONFLICT DO NOTHING", storedName(hash), document),
      );
    },
    release: async () => {},
    async close() {
      await commits.close();
      await database.close();
    },
  };
}

export async function readRows(query: Query, seals: Seals, wanted: RowQuery): ReturnType<Store["rows"]> {
  const prefix = escapeName(wanted.prefix);
  const order = wanted.descending ? "DESC" : "ASC";
  const after = wanted.after === undefined ? undefined : storedName(wanted.after);
  const found = await select<StoredRow & { tenant: string }>(
    query,
    // Going by way of the heads lets a search of every tenant use the index.
    "SELECT state.tenant, scope, key, value FROM heads CROSS JOIN state WHERE state.tenant = heads.tenant",
    [
      ["heads.tenant = ?", wanted.tenant === undefined ? undefined : storedName(wanted.tenant)],
      ["scope = ?", SHARED],
      [wanted.descending ? "key < ?" : "key > ?", after],
      ["key >= ?", prefix],
      ["key < ?", prefix + LAST_CHARACTER + LAST_CHARACTER],
    ],
    `key ${order}, state.tenant ${order}`,
    wanted.limit,
  );
  return found.map((row) => ({
    tenant: unescapeName(row.tenant),
    key: keyOfRow(seals, row.tenant, row),
    row: parseRow(seals, row.tenant, row),
  }));
}

async function readRecords(query: Query, wanted: RecordQuery): Promise<LedgerRecord[]> {
  const found = await select<Pick<StoredRecord, "seq" | "body">>(
    query,
    "SELECT seq, body FROM records WHERE true",
    [
      ["tenant = ?", storedName(wanted.tenant)],
      wanted.task === undefined ? ["scope <> ?", PRUNED] : ["scope = ?", recordScope(wanted.task)],
      [wanted.descending ? "seq < ?" : "seq > ?", wanted.after],
    ],
    wanted.descending ? "seq DESC" : "seq",
    wanted.limit,
  );
  return found.map(({ seq, body }) => {
    try {
      return JSON.parse(body) as LedgerRecord;
    } catch {
      throw damaged(`record ${seq}`);
    }
  });
}

/** A condition without a parameter is left out. */
function select<Row>(
  query: Query,
  start: string,
  conditions: [string, Parameter | undefined][],
  order: string,
  limit: number | undefined,
): Promise<Row[]> {
  const given = conditions.filter(([, parameter]) => parameter !== undefined);
  return query<Row>(
    `${[start, ...given.map(([condition]) => condition)].join(" AND ")} ORDER BY ${order} LIMIT ?`,
    ...given.map(([, parameter]) => parameter as Parameter),
    Math.min(limit ?? Number.POSITIVE_INFINITY, Number.MAX_SAFE_INTEGER),
  );
}
