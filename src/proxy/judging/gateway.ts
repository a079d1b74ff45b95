/** What the proxy's servers have in common: the ledger, the policy and the task. */
import { homedir, userInfo } from "node:os";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { readPolicy } from "../../files/read-policy.ts";
import { guardOver } from "../../guard/guard.ts";
import { localBackend } from "../../guard/local-backend.ts";
import type { LiveOptions } from "../../guard/types.ts";
import { isUrl, shellWord } from "../../hooks/flags.ts";
import { postgresKeyFile } from "../../ledger/key.ts";
import { openStore } from "../../ledger/open-store.ts";
import type { Store } from "../../ledger/types.ts";
import { NO_ROOT } from "../../packs/paths.ts";
import { compilePolicy } from "../../policy/compile.ts";
import type { Policy } from "../../policy/types.ts";
import type { ServerSpec } from "../servers/wire.ts";
import { Questions } from "./questions.ts";
import { SharedTask } from "./shared-task.ts";

export interface GatewayOptions extends Pick<LiveOptions, "mode" | "approvalLifetimeMs"> {
  policyFiles: string[];
  configFile?: string;
  db: string;
  task: string;
  servers: readonly ServerSpec[];
  warn(message: string): void;
}

export interface Gateway {
  store: Store;
  policy: Policy;
  task: SharedTask;
  questions: Questions;
  /** A chainbrake command for this ledger, as a person would type it. */
  command(words: string): string;
  warn(message: string): void;
  close(): Promise<void>;
}

/** A server may start a relative path from any folder. */
function spellings(file: string): string[] {
  const path = resolve(file);
  const segments = path.split(sep).slice(1);
  const fromHome = relative(homedir(), path);
  const isAtHome = !fromHome.startsWith("..") && !isAbsolute(fromHome);
  return [path, ...segments.map((_, from) => segments.slice(from).join("/")), ...(isAtHome ? [`~/${fromHome}`] : [])];
}

function personAtHand(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return "the client's user";
  }
}

export async function openGateway(options: GatewayOptions): Promise<Gateway> {
  const { policyFiles, configFile, db, servers, mode, approvalLifetimeMs, warn } = options;
  const written = readPolicy(policyFiles);
  const protocol = servers.map(({ name }) => ({ pack: "mcp" as const, server: name }));
  const policy = { ...written, include: [...(written.include ?? []), ...protocol] };
  const store = await openStore(db);
  const guard = guardOver(localBackend({ store, policy, mode, approvalLifetimeMs }));

  const file = isUrl(db) ? undefined : db;
  const workspace = {
    root: NO_ROOT,
    protected: [...policyFiles, configFile, file].flatMap((path) => (path ? spellings(path) : [])),
    sealed: spellings(process.env.CHAINBRAKE_KEY_FILE || (file ? `${file}.key` : postgresKeyFile())),
  };
  const task = new SharedTask(guard, store, options.task, { host: "proxy", workspace });
  await task.join();
  return {
    store,
    policy: compilePolicy(policy),
    task,
    questions: new Questions(guard.approvals, personAtHand()),
    // A database's URL may hold its password.
    command: (words) => `chainbrake ${words} --db ${file ? shellWord(resolve(file)) : "URL"}`,
    warn,
    close: () => guard.close(),
  };
}
