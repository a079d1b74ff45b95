/** Serves the console to the person at this machine. */
import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Analyzer } from "../../analysis/analyzer.ts";
import type { Chain } from "../../analysis/types.ts";
import { demoBackend } from "../../console/demo/index.ts";
import { importChain } from "../../console/imported.ts";
import { ChainbrakeError } from "../../errors.ts";
import { readPolicy } from "../../files/read-policy.ts";
import { DEFAULT_TENANT } from "../../guard/guard.ts";
import { localBackend } from "../../guard/local-backend.ts";
import type { LocalBackend } from "../../guard/types.ts";
import { toPath } from "../../hooks/flags.ts";
import { DEFAULT_LEDGER as HOOK_DB } from "../../hooks/install.ts";
import { memoryStore } from "../../ledger/memory-store.ts";
import { openStore } from "../../ledger/open-store.ts";
import { compilePolicy } from "../../policy/compile.ts";
import { startServer } from "../../server/index.ts";
import type { Caller, Ledger } from "../../server/types.ts";
import { streamTraces } from "../offline/read-inputs.ts";
import { policyPaths } from "../options.ts";
import { bold, dim, print } from "../terminal.ts";
import { adoptPolicyOf, personOf, withBackend } from "./ledger.ts";

export interface ConsoleFlags {
  db?: string;
  policy?: string[];
  demo?: true;
  port?: number;
  tenant?: string;
  as?: string;
  group?: string[];
}

type Serve = (ledger: Ledger, groups?: string[]) => Promise<void>;

const DEFAULT_DB = "chainbrake.db";
/** Traces are held in memory, payloads included. */
const MAX_TRACE_EVENTS = 200_000;

async function overDemo(tenant: string, serve: Serve): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "chainbrake-demo-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const store = await openStore(join(folder, DEFAULT_DB));
  const backend = await demoBackend(store, tenant);
  await serve({ backend, store }, ["finance"]).finally(() => backend.close());
}

async function overTraces(files: string[], paths: string[], tenant: string, serve: Serve): Promise<void> {
  const policy = readPolicy(paths);
  const analyzer = new Analyzer(compilePolicy(policy), { journal: true });
  const batches: Chain[][] = [];
  let events = 0;
  await streamTraces(files, (source, items) => {
    events += items.length;
    if (events > MAX_TRACE_EVENTS) {
      const cause = `the console shows ${MAX_TRACE_EVENTS} events at most. Give it fewer files, or use analyze`;
      throw new ChainbrakeError("TOO_LARGE", `${source.name}: ${cause}`);
    }
    batches.push(analyzer.push(source, items));
    return "";
  });
  const store = memoryStore({ maxTasks: MAX_TRACE_EVENTS });
  const backend = localBackend({ store, policy });
  for (const chain of [...batches.flat(), ...analyzer.finish()]) {
    const savedAt = statSync(chain.source, { throwIfNoEntry: false })?.mtime.getTime() ?? Date.now();
    await importChain(store, chain, { tenant, policy: backend.policyHash, savedAt });
  }
  await serve({ backend, store });
}

/** One ledger may serve several policies, so what is recorded for a task is recorded under that task's own. */
function overLedger(db: string, tenant: string, serve: Serve): Promise<void> {
  return withBackend(db, async (own, store) => {
    const adopt = (task: string): Promise<void> => adoptPolicyOf(own, store, tenant, task);
    const [newest] = await own.tasks({ tenant, limit: 1 });
    if (newest) await adopt(newest.task);
    const backend: LocalBackend = Object.assign(Object.create(own), {
      async review(_tenant, id, review) {
        await adopt((await own.approval(tenant, id)).task);
        return own.review(tenant, id, review);
      },
      async reconcile(_tenant, outcome) {
        await adopt(outcome.task);
        return own.reconcile(tenant, outcome);
      },
    } satisfies Partial<LocalBackend>);
    await serve({ backend, store });
  });
}

async function serveUntilStopped(ledger: Ledger, caller: Caller, port = 0): Promise<void> {
  const token = randomBytes(32).toString("base64url");
  const server = await startServer({ ...ledger, host: "127.0.0.1", port, callers: new Map([[token, caller]]) });
  const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  // A browser sends no fragment to a server, so the token reaches no log.
  await print(`The console is at ${bold(`${server.url}/#token=${token}`)}\n`);
  await print(`${dim("The link signs you in, so keep it to yourself. Ctrl+C stops the console.")}\n`);
  await stopped;
  await server.close();
}

export function openConsole(files: string[], flags: ConsoleFlags): Promise<void> {
  const { db, demo, policy, tenant = DEFAULT_TENANT } = flags;
  const serve: Serve = (ledger, groups = flags.group ?? []) =>
    serveUntilStopped(ledger, { name: personOf(flags), role: "admin", tenant, groups }, flags.port);
  const misuse = (cause: string): Error => new ChainbrakeError("INVALID_USAGE", cause);

  if (files.length > 0 && (demo || db !== undefined)) throw misuse("give trace files, --db or --demo, not several");
  if (files.length > 0) return overTraces(files, policyPaths(policy), tenant, serve);
  if (demo) return overDemo(tenant, serve);
  if (policy) throw misuse("--policy goes with trace files. A ledger holds the policies that it was written under");
  const ledger = db ?? [DEFAULT_DB, toPath(HOOK_DB)].find(existsSync);
  if (ledger === undefined) {
    throw misuse(`there is no ./${DEFAULT_DB} or ${HOOK_DB}. Name a ledger with --db, give trace files, or try --demo`);
  }
  return overLedger(ledger, tenant, serve);
}
