import { ChainbrakeError } from "../errors.ts";
import { keyOf as suspensionKey } from "../guard/suspensions.ts";
import type { Query, StoredRow } from "../ledger/database.ts";
import { SHARED, storedName, unescapeName } from "../ledger/names.ts";
import { type Ledger, type StoreOptions, withLedger } from "../ledger/open-store.ts";
import { rowText } from "../ledger/rows.ts";
import { isGuardKey, type Seals } from "../ledger/seals.ts";
import { Chain, storedPolicies } from "./chain.ts";
import type { Policies } from "./policies.ts";
import { isSameJson, Tally } from "./replay.ts";
import { type ChainHead, type Verification, verificationOf } from "./verification.ts";

const PAGE_ROWS = 500;

export interface VerifyOptions extends StoreOptions {
  /** Heads from an earlier verification, kept elsewhere. Each chain must still pass through its own. */
  heads?: readonly ChainHead[];
}

/**
 * Checks every chain, derives each decision again and compares the stored state with the replay.
 * Damage is reported in the result. It rejects only where there is no ledger or no key to check with.
 */
export async function verifyLedger(fileOrUrl: string, options: VerifyOptions = {}): Promise<Verification> {
  const tally = new Tally();
  const heads: ChainHead[] = [];
  try {
    await withLedger(fileOrUrl, options, (ledger) =>
      ledger.database.snapshot((query) => verifyAll(ledger, query, options.heads ?? [], tally, heads)),
    );
  } catch (error) {
    if (!(error instanceof ChainbrakeError) || error.code !== "STORE_UNAVAILABLE") throw error;
    tally.note(error.message);
  }
  return verificationOf(tally, heads);
}

async function verifyAll(
  { database, seals }: Ledger,
  query: Query,
  saved: readonly ChainHead[],
  tally: Tally,
  heads: ChainHead[],
): Promise<void> {
  if (database.dialect === "sqlite") {
    const [first] = await query<{ integrity_check: string }>("PRAGMA integrity_check(1)");
    if (first?.integrity_check !== "ok") return tally.note(`The file is corrupt: ${first?.integrity_check}`);
  }
  const policies = storedPolicies(query);
  for (const { hash } of await query<{ hash: string }>("SELECT hash FROM policies")) {
    if ((await policies.text(String(hash))) === undefined)
      tally.note(`policy ${hash}: its text does not match its hash`);
  }
  const stored = await query<{ tenant: string }>(
    "SELECT tenant FROM heads UNION SELECT tenant FROM records UNION SELECT tenant FROM state",
  );
  const tenants = new Set([
    ...stored.map(({ tenant }) => String(tenant)),
    ...saved.map(({ tenant }) => storedName(tenant)),
  ]);
  for (const tenant of [...tenants].sort()) {
    const own = saved.filter((head) => storedName(head.tenant) === tenant);
    const end = await verifyTenant({ query, seals, tenant, tally }, policies, own);
    if (end.seq > 0) heads.push({ tenant: unescapeName(tenant), ...end });
  }
}

interface Subject {
  query: Query;
  seals: Seals;
  tenant: string;
  tally: Tally;
}

async function verifyTenant(subject: Subject, policies: Policies, saved: ChainHead[]): Promise<Chain["end"]> {
  const { query, seals, tenant, tally } = subject;
  const chain = new Chain(query, seals, tenant, tally, policies);
  const ahead = saved.toSorted((a, b) => b.seq - a.seq);
  const suspended = new Set<string>();
  let rowsSeen = 0;
  for await (const { seq, scope, hash, replayed } of chain.links()) {
    // A head inside a pruned stretch is passed over: the tombstone's seal shows that the chain went beyond it.
    for (let head = ahead.at(-1); head && head.seq <= seq; ahead.pop(), head = ahead.at(-1)) {
      if (head.seq === seq && head.hash !== hash)
        tally.note(`${chain.label}, record ${seq}: it differs from the saved head`);
    }
    const entry = replayed?.record.entry;
    if (entry?.kind === "suspension") suspended[entry.suspended ? "add" : "delete"](suspensionKey(entry));
    if (replayed?.isLastOfTask) {
      rowsSeen += await compareRows(
        subject,
        scope,
        replayed.task.rows,
        `${chain.label}, task ${JSON.stringify(replayed.record.task)}`,
      );
    }
  }
  if (ahead[0])
    tally.note(`${chain.label}: its records end at ${chain.end.seq}, before the saved head at ${ahead[0].seq}`);
  if (!chain.isWhole) return chain.end;
  rowsSeen += await compareRows(subject, SHARED, chain.shared, chain.label);
  for (const key of suspended) {
    const [row] = await query(
      "SELECT 1 FROM state WHERE tenant = ? AND scope = ? AND key = ?",
      tenant,
      SHARED,
      storedName(key),
    );
    if (!row) tally.note(`${chain.label}: the row ${JSON.stringify(key)} is missing`);
  }
  const [all] = await query<{ n: number }>("SELECT count(*) AS n FROM state WHERE tenant = ?", tenant);
  if (all?.n !== rowsSeen) tally.note(`${chain.label}: it has rows of state that belong to no recorded task`);
  return chain.end;
}

/** Returns how many rows the scope has. */
async function compareRows(
  { query, seals, tenant, tally }: Subject,
  scope: string,
  replayed: Map<string, unknown>,
  label: string,
): Promise<number> {
  const expected = new Map([...replayed.keys()].map((key) => [storedName(key), key]));
  const select = (comparison: string, key: string) =>
    query<StoredRow>(
      `SELECT scope, key, value FROM state WHERE tenant = ? AND scope = ? AND key ${comparison} ? ORDER BY key LIMIT ${PAGE_ROWS}`,
      tenant,
      scope,
      key,
    );
  let count = 0;
  for (let page = await select(">=", ""); ; page = await select(">", page.at(-1)?.key ?? "")) {
    for (const { key, value } of page) {
      const stored = { scope, key: String(key), value: String(value) };
      const original = expected.get(stored.key);
      expected.delete(stored.key);
      const isGood = isGuardKey(stored.key)
        ? seals.openRow(tenant, stored) !== undefined
        : original !== undefined && isSameJson(rowText(stored.key, original, replayed.get(original)), stored.value);
      if (!isGood) tally.note(`${label}: the row ${JSON.stringify(key)} was changed or added`);
    }
    count += page.length;
    if (page.length < PAGE_ROWS) break;
  }
  for (const key of expected.values()) tally.note(`${label}: the row ${JSON.stringify(key)} is missing`);
  return count;
}
