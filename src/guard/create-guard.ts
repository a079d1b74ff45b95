import { unwatchFile, watchFile } from "node:fs";
import { resolve } from "node:path";
import { readPolicy } from "../files/read-policy.ts";
import { memoryStore } from "../ledger/memory-store.ts";
import { type PolicyDocument, parsePolicy } from "../policy/index.ts";
import { guardOver } from "./guard.ts";
import { localBackend } from "./local-backend.ts";
import { reportError } from "./session.ts";
import { checkLocalOptions } from "./shapes.ts";
import type { GuardOptions, LocalGuard } from "./types.ts";

/** Polling by path also sees a file that an editor replaces, or a link that a deployment turns. */
const WATCH_INTERVAL_MS = 500;
/** Lets a save finish, since the first half of a policy may be a valid, looser one. */
const SETTLE_MS = 250;

type Source = GuardOptions["policy"];

const pathsOf = (policy: Source): string[] | undefined =>
  typeof policy === "string" ? [policy] : Array.isArray(policy) ? policy : undefined;

function load(policy: Source): PolicyDocument {
  const paths = pathsOf(policy);
  return paths ? readPolicy(paths) : parsePolicy([{ name: "policy", text: JSON.stringify(policy, null, 2) }]);
}

/** Returns the function that stops watching. */
function watchAll(paths: string[], onChange: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  const listener = (): void => {
    clearTimeout(timer);
    timer = setTimeout(onChange, SETTLE_MS).unref();
  };
  for (const path of paths) watchFile(path, { interval: WATCH_INTERVAL_MS, persistent: false }, listener);
  return () => {
    clearTimeout(timer);
    for (const path of paths) unwatchFile(path, listener);
  };
}

/**
 * Makes a guard. A broken policy throws INVALID_POLICY.
 *
 * @example
 * const guard = createGuard({ policy: "chainbrake.yaml" });
 * const task = await guard.startTask({ prompt: "Answer ticket 12" });
 * const tools = task.wrap({ readTicket, sendEmail });
 */
export function createGuard(options: GuardOptions): LocalGuard {
  checkLocalOptions(options);
  const backend = localBackend({ ...options, store: options.store ?? memoryStore(), policy: load(options.policy) });
  // Resolved now, as the working directory may change.
  const paths = pathsOf(options.policy)?.map((path) => resolve(path));

  function reload(policy: Source = paths ?? options.policy): string {
    backend.setPolicy(load(policy));
    return backend.policyHash;
  }

  const stopWatching = watchAll(options.watch && paths ? paths : [], () => {
    try {
      reload();
    } catch (error) {
      reportError(options, error);
    }
  });

  return {
    ...guardOver(backend, options.tenant),
    reload,
    close() {
      stopWatching();
      return backend.close();
    },
  };
}
