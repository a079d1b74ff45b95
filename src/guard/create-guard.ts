import { resolve } from "node:path";
import { ChainbrakeError } from "../errors.ts";
import { readPolicy } from "../files/read-policy.ts";
import { memoryStore } from "../ledger/memory-store.ts";
import type { Store } from "../ledger/types.ts";
import { type PolicyDocument, parsePolicy } from "../policy/index.ts";
import { guardOver } from "./guard.ts";
import { localBackend } from "./local-backend.ts";
import { reportError } from "./session.ts";
import { checkLocalOptions } from "./shapes.ts";
import type { GuardOptions, LocalGuard } from "./types.ts";
import { stampOf, watchFiles } from "./watch.ts";

type Source = GuardOptions["policy"];

const pathsOf = (policy: Source): string[] | undefined =>
  typeof policy === "string" ? [policy] : Array.isArray(policy) ? policy : undefined;

function load(policy: Source): PolicyDocument {
  const paths = pathsOf(policy);
  return paths ? readPolicy(paths) : parsePolicy([{ name: "policy", text: JSON.stringify(policy, null, 2) }]);
}

/** What outlives a task would be lost at a restart, so memory must then be chosen and not fallen into. */
function defaultStore({ limits, tools }: PolicyDocument): Store {
  const limit = limits.find(({ per }) => !per.includes("task"));
  const tool = Object.keys(tools).find((name) => tools[name]?.place);
  if (!limit && !tool) return memoryStore();
  const cause = limit ? `The limit ${limit.id} counts` : `The tool ${tool} has a place, whose labels last`;
  throw new ChainbrakeError(
    "INVALID_USAGE",
    `${cause} across tasks, so the guard needs a store that survives a restart. ` +
      'Pass store: await openStore("chainbrake.db"), or store: memoryStore() in a test.',
  );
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
  // Resolved now, as the working directory may change.
  const paths = pathsOf(options.policy)?.map((path) => resolve(path));
  const watched = options.watch ? paths : undefined;
  const stamp = stampOf(watched ?? []);
  const document = load(options.policy);
  const backend = localBackend({ ...options, store: options.store ?? defaultStore(document), policy: document });

  function reload(policy: Source = paths ?? options.policy): string {
    backend.setPolicy(load(policy));
    return backend.policyHash;
  }

  const watcher =
    watched &&
    watchFiles(watched, stamp, () => {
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
      clearInterval(watcher);
      return backend.close();
    },
  };
}
