import { resolve } from "node:path";
import { ChainbrakeError } from "../errors.ts";
import { readPolicy } from "../files/read-policy.ts";
import { memoryStore } from "../ledger/memory-store.ts";
import { PACKS } from "../packs/index.ts";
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

/** What a guard under this policy must remember from one task to the next, if anything. */
function outlivesTasks({ limits, tools, include = [] }: PolicyDocument): string | undefined {
  const limit = limits.find(({ per }) => !per.includes("task"));
  if (limit) return `The limit ${limit.id} counts across tasks`;
  const tool = Object.entries(tools).find(([, entry]) => [entry, ...(entry.when ?? [])].some(({ place }) => place));
  const pack = include.find(({ pack }) => PACKS[pack].marksPlaces)?.pack;
  const writer = tool ? `The tool ${tool[0]} has a place` : pack && `The pack ${pack} has tools that store data`;
  return writer && `${writer}, and the labels of what one task writes there must reach later tasks`;
}

/** A restart would lose that in silence, so memory must then be chosen and not fallen into. */
function checkStore({ store }: GuardOptions, document: PolicyDocument): PolicyDocument {
  const cause = store ? undefined : outlivesTasks(document);
  if (!cause) return document;
  throw new ChainbrakeError(
    "INVALID_USAGE",
    `${cause}, so the guard needs a store that survives a restart. ` +
      'Give createGuard the option store: await openStore("chainbrake.db"), or store: memoryStore() in a test. ' +
      'Both come from "chainbrake".',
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
  const document = checkStore(options, load(options.policy));
  const backend = localBackend({ ...options, store: options.store ?? memoryStore(), policy: document });

  function reload(policy: Source = paths ?? options.policy): string {
    backend.setPolicy(checkStore(options, load(policy)));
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
