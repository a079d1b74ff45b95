import { homedir } from "node:os";
import { ChainbrakeError } from "../../errors.ts";
import { isUrl } from "../../hooks/flags.ts";
import { runProxy } from "../../proxy/index.ts";
import { DEFAULT_TASK } from "../../proxy/judging/shared-task.ts";
import { policyPaths } from "../options.ts";
import { safeText } from "../terminal.ts";
import { type ServerFlags, serversOf } from "./servers.ts";

const DEFAULT_TIMEOUT_MS = 5 * 60_000;
/** A longer timer would fire at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

interface ProxyFlags extends ServerFlags {
  policy?: string[];
  db: string;
  task?: string;
  port?: number;
  timeout?: number;
  approvalLifetime?: number;
  monitor?: true;
}

/** A client starts the proxy without a shell. Taken literally, `~/a.db` would be another ledger in each folder. */
function fromSettings(path: string): string {
  const expanded = path.replace(/^(?:~|\$HOME|\$\{HOME\})(?=[\\/])/, homedir);
  if (!/^(?:\$[{\w]|%\w+%)|\$\{/.test(expanded)) return expanded;
  throw new ChainbrakeError(
    "INVALID_USAGE",
    `${path} holds a variable that nothing has filled in. Give the full path.`,
  );
}

export function proxy(command: string[], flags: ProxyFlags): Promise<void> {
  const { db, port, task = DEFAULT_TASK, timeout = DEFAULT_TIMEOUT_MS } = flags;
  // After a reset, a task's id is its name with "~" and a count.
  if (task === "" || task.includes("~")) throw new ChainbrakeError("INVALID_USAGE", '--task takes a name without "~".');
  const config = flags.config && fromSettings(flags.config);
  return runProxy({
    servers: serversOf(command, { ...flags, config }),
    policyFiles: policyPaths(flags.policy).map(fromSettings),
    configFile: config,
    db: isUrl(db) ? db : fromSettings(db),
    task,
    port,
    timeoutMs: Math.min(timeout, MAX_TIMEOUT_MS),
    approvalLifetimeMs: flags.approvalLifetime,
    mode: flags.monitor ? "monitor" : "enforce",
    stopping: new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop).once("SIGHUP", stop)),
    onListening: (url) => console.log(`chainbrake is listening on ${url}`),
    warn: (message) => console.error(`chainbrake: ${safeText(message)}`),
  });
}
