/**
 * Writing rows in place touches pages all over the file. So a busy writer appends each batch's rows as one entry, and
 * keeps them in its cache. Anyone without that cache first folds the entries into the `state` table.
 */
import type { Changes, Database, Head, Query, Session } from "./database.ts";
import { SEPARATOR } from "./names.ts";

type RowChanges = Pick<Changes, "written" | "deleted">;
/** The last value by scope and key. An empty one says that the row was deleted. */
export type Journal = Map<string, Map<string, string>>;

/** Returns the position of the next entry. */
export async function appendToJournal(
  query: Query,
  tenant: string,
  position: number,
  { written, deleted }: RowChanges,
): Promise<number> {
  const fields: string[] = [];
  for (const { scope, key, value } of written) fields.push(scope, key, value);
  for (const { scope, key } of deleted) fields.push(scope, key, "");
  if (fields.length === 0) return position;
  const entry = fields.join(SEPARATOR);
  await query("INSERT INTO journal VALUES (?, ?, ?)", tenant, position, entry);
  return position + entry.length;
}

export async function readJournal(query: Query, tenant: string): Promise<Journal> {
  const journal: Journal = new Map();
  for (const { entry } of await query<{ entry: string }>(
    "SELECT entry FROM journal WHERE tenant = ? ORDER BY place",
    tenant,
  )) {
    const fields = String(entry).split(SEPARATOR);
    for (let i = 0; i < fields.length; i += 3) {
      const scope = fields[i] as string;
      journal.set(
        scope,
        (journal.get(scope) ?? new Map<string, string>()).set(fields[i + 1] ?? "", fields[i + 2] ?? ""),
      );
    }
  }
  return journal;
}

/** The session holds the tenant's lock. No row changes its value, so the head stays as it is. */
export async function foldJournal(session: Session, tenant: string, head: Head): Promise<void> {
  const journal = await readJournal(session.query, tenant);
  if (journal.size === 0) return;
  const changes: Changes = { tenant, head, written: [], deleted: [], records: [] };
  for (const [scope, rows] of journal) {
    for (const [key, value] of rows) {
      if (value === "") changes.deleted.push({ scope, key });
      else changes.written.push({ scope, key, value });
    }
  }
  await session.write(changes);
  await session.query("DELETE FROM journal WHERE tenant = ?", tenant);
}

/** Makes the `state` table hold everything that has been committed so far. */
export async function settleJournal(database: Database, timeoutMs: number, only?: string): Promise<void> {
  const behind = await database.query<{ tenant: string }>("SELECT DISTINCT tenant FROM journal");
  for (const { tenant } of behind) {
    if ((only ?? tenant) !== tenant) continue;
    await database.transaction(performance.now() + timeoutMs, async (session) =>
      foldJournal(session, tenant, await session.lock(tenant)),
    );
  }
}
