/** Opens a ledger for a person at the command line. Holding the database and its key is their authority. */
import { userInfo } from "node:os";
import { ChainbrakeError } from "../../errors.ts";
import { localBackend } from "../../guard/local-backend.ts";
import type { LocalBackend } from "../../guard/types.ts";
import { openStore } from "../../ledger/open-store.ts";
import type { Store } from "../../ledger/types.ts";
import type { PolicyDocument } from "../../policy/index.ts";

const NO_POLICY: PolicyDocument = {
  internal: [],
  destinations: {},
  safeToFetch: [],
  checks: {},
  tools: {},
  limits: [],
  ruleSets: [],
};

export interface LedgerOptions {
  db: string;
  tenant?: string;
  as?: string;
  json?: boolean;
}

export const personOf = (options: Pick<LedgerOptions, "as">): string => options.as ?? userInfo().username;

export async function withBackend(
  db: string,
  use: (backend: LocalBackend, store: Store) => Promise<void>,
): Promise<void> {
  const store = await openStore(db, { create: false });
  const backend = localBackend({ store, policy: NO_POLICY });
  try {
    await use(backend, store);
  } finally {
    await backend.close();
  }
}

/** Puts in force the policy that the task last ran under, for what is recorded in its name. */
export async function adoptPolicyOf(backend: LocalBackend, store: Store, tenant: string, task: string): Promise<void> {
  for (let after: number | undefined; ; ) {
    const records = await store.records({ tenant, task, after, descending: true, limit: 64 });
    if (records.length === 0) throw new ChainbrakeError("NOT_FOUND", `Tenant ${tenant} has no task ${task}.`);
    const [hash] = records.flatMap(({ entry }) => (entry.kind === "event" ? [entry.policy] : []));
    after = records.at(-1)?.seq;
    if (hash === undefined) continue;
    const text = await store.policy(hash);
    if (text === undefined) throw new ChainbrakeError("STORE_UNAVAILABLE", `The ledger lacks policy ${hash}.`);
    return backend.setPolicy(JSON.parse(text));
  }
}
