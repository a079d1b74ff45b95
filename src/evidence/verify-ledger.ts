import { ChainbrakeError } from "../errors.ts";
import { keyOf as suspensionKey } from "../guard/suspensions.ts";
import type { Query } from "../ledger/database.ts";
import { readJournal } from "../ledger/journal.ts";
import { storedName, unescapeName } from "../ledger/names.ts";
import { type Ledger, type StoreOptions, withLedger } from "../ledger/open-store.ts";
import type { Seals } from "../ledger/seals.ts";
import { Chain, storedPolicies } from "./chain.ts";
import type { Policies } from "./policies.ts";
import { Tally } from "./replay.ts";
import { StateCheck } from "./state-check.ts";
import { type ChainHead, type Verification, verificationOf } from "./verification.ts";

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
    "SELECT tenant FROM heads UNION SELECT tenant FROM records UNION SELECT tenant FROM state UNION SELECT tenant FROM journal",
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
  const state = new StateCheck(query, seals, tenant, await readJournal(query, tenant));
  const note = (label: string, problems: string[]): void => {
    for (const problem of problems) tally.note(`${label}: ${problem}`);
  };
  for await (const { seq, scope, hash, replayed } of chain.links()) {
    // A head inside a pruned stretch is passed over: the tombstone's seal shows that the chain went beyond it.
    for (let head = ahead.at(-1); head && head.seq <= seq; ahead.pop(), head = ahead.at(-1)) {
      if (head.seq === seq && head.hash !== hash)
        tally.note(`${chain.label}, record ${seq}: it differs from the saved head`);
    }
    const entry = replayed?.record.entry;
    if (entry?.kind === "suspension") suspended[entry.suspended ? "add" : "delete"](suspensionKey(entry));
    if (replayed?.isLastOfTask) {
      note(
        `${chain.label}, task ${JSON.stringify(replayed.record.task)}`,
        await state.compare(scope, replayed.task.rows),
      );
    }
  }
  if (ahead[0])
    tally.note(`${chain.label}: its records end at ${chain.end.seq}, before the saved head at ${ahead[0].seq}`);
  if (chain.isWhole) note(chain.label, await state.finish(chain.shared, suspended));
  return chain.end;
}
