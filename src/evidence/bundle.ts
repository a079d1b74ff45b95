/** One task's whole arc, signed, in a form that can be checked without the ledger. */
import { sign, verify } from "node:crypto";
import { ChainbrakeError } from "../errors.ts";
import type { Query } from "../ledger/database.ts";
import { recordScope, storedName } from "../ledger/names.ts";
import { type Ledger, type StoreOptions, withLedger } from "../ledger/open-store.ts";
import type { Seals } from "../ledger/seals.ts";
import type { LedgerRecord } from "../ledger/types.ts";
import { Chain, storedPolicies } from "./chain.ts";
import { Policies } from "./policies.ts";
import { isSameJson, Tally, TaskReplay } from "./replay.ts";
import { parsePublicKey, publicKeyText, signingKey } from "./signing.ts";
import { type ChainHead, type Verification, verificationOf } from "./verification.ts";

const FORMAT = "chainbrake-bundle";
const VERSION = 1;

export interface Bundle {
  format: typeof FORMAT;
  version: typeof VERSION;
  tenant: string;
  task: string;
  exportedAt: string;
  /** The task's last record, as a place in the tenant's chain. */
  head: ChainHead;
  /** `shared`: the rows that the record found among those that the tenant's tasks share. */
  records: (LedgerRecord & { shared?: Record<string, unknown> })[];
  /** The last status of each request. Who answered it, and when, is in the records. */
  approvals: Record<string, string>;
  /** JSON text, by hash. */
  policies: Record<string, string>;
  /** The task's rows after its last record. */
  state: Record<string, unknown>;
  /** Ed25519, over the compact JSON of all the other fields. */
  signature: string;
}

export interface ExportOptions extends StoreOptions {
  task: string;
  /** Needed only where several tenants have a task of this id. */
  tenant?: string;
}

/** The key, in PEM form, that checks this ledger's bundles. It is no secret. */
export const ledgerPublicKey = (fileOrUrl: string, options: StoreOptions = {}): Promise<string> =>
  withLedger(fileOrUrl, options, async ({ seals }) => publicKeyText(seals));

/** Signs only what it has checked: the tenant's chain is replayed first. */
export const exportBundle = (fileOrUrl: string, options: ExportOptions): Promise<Bundle> =>
  withLedger(fileOrUrl, options, (ledger) => bundleOf(ledger, options));

export async function bundleOf({ database, seals }: Ledger, options: ExportOptions): Promise<Bundle> {
  const content = await database.snapshot((query) => collect(query, seals, options));
  const signature = sign(null, Buffer.from(JSON.stringify(content)), signingKey(seals)).toString("base64");
  return { ...content, signature };
}

async function tenantOf(query: Query, { task, tenant }: ExportOptions): Promise<string> {
  const holders = await query<{ tenant: string }>(
    "SELECT tenant FROM heads WHERE EXISTS (SELECT 1 FROM records WHERE records.tenant = heads.tenant AND scope = ?)",
    recordScope(task),
  );
  const [found, other] = holders.filter((holder) => tenant === undefined || holder.tenant === storedName(tenant));
  if (!found || task === "") throw new ChainbrakeError("NOT_FOUND", `The ledger has no task ${JSON.stringify(task)}.`);
  if (other)
    throw new ChainbrakeError(
      "INVALID_USAGE",
      `Several tenants have a task ${JSON.stringify(task)}: name one with --tenant.`,
    );
  return found.tenant;
}

async function collect(query: Query, seals: Seals, options: ExportOptions): Promise<Omit<Bundle, "signature">> {
  const tally = new Tally();
  const stored = storedPolicies(query);
  const chain = new Chain(query, seals, await tenantOf(query, options), tally, stored);
  const records: Bundle["records"] = [];
  const policies: Bundle["policies"] = {};
  let last: { tenant: string; task: TaskReplay; head: ChainHead } | undefined;
  // To the very end, because only the sealed head shows that none of the task's records was cut off.
  for await (const { seq, hash, replayed } of chain.links()) {
    if (replayed?.record.task !== options.task) continue;
    const { record, read, task } = replayed;
    records.push(read.size > 0 ? { ...record, shared: Object.fromEntries(read) } : record);
    if (record.entry.kind === "event") policies[record.entry.policy] ??= (await stored.text(record.entry.policy)) ?? "";
    last = { tenant: record.tenant, task, head: { tenant: record.tenant, seq, hash } };
  }
  if (!last || tally.problems.length > 0) {
    throw new ChainbrakeError(
      "STORE_UNAVAILABLE",
      `The ledger is not whole, so nothing was signed: ${tally.problems[0]}.`,
    );
  }
  return {
    format: FORMAT,
    version: VERSION,
    tenant: last.tenant,
    task: options.task,
    exportedAt: new Date().toISOString(),
    head: last.head,
    records,
    approvals: Object.fromEntries(last.task.approvals),
    policies,
    state: Object.fromEntries(last.task.rows),
  };
}

/** Checks the signature, then derives each decision again. `publicKey` must come from someone you trust. */
export async function verifyBundle(bundle: unknown, publicKey: string): Promise<Verification> {
  const key = parsePublicKey(publicKey);
  const tally = new Tally();
  const { signature, ...content } = Object(bundle) as Bundle;
  const bytes = Buffer.from(String(signature), "base64");
  if (content.format !== FORMAT) {
    tally.note("It is not a chainbrake bundle.");
  } else if (
    bytes.toString("base64") !== signature ||
    !verify(null, Buffer.from(JSON.stringify(content)), key, bytes)
  ) {
    tally.note("Its signature does not match: it was changed, or signed with another key.");
  } else if (content.version !== VERSION) {
    tally.note(`It has format ${content.version}, and this release knows format ${VERSION}. Upgrade chainbrake.`);
  } else {
    await replayBundle(content, tally);
    return verificationOf(tally, [content.head]);
  }
  return verificationOf(tally, []);
}

async function replayBundle(bundle: Omit<Bundle, "signature">, tally: Tally): Promise<void> {
  const policies = new Policies(async (hash) => bundle.policies[hash]);
  const task = new TaskReplay();
  for (const { seq, entry, shared = {} } of bundle.records) {
    const policy = entry.kind === "event" ? await policies.compiled(entry.policy) : undefined;
    task.apply(entry, policy, new Map(Object.entries(shared)), tally, () => `record ${seq}`);
  }
  const derived = [Object.fromEntries(task.rows), Object.fromEntries(task.approvals)];
  if (!isSameJson(JSON.stringify(derived), JSON.stringify([bundle.state, bundle.approvals]))) {
    tally.note("Its final state is not what its records give.");
  }
}
