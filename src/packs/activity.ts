/** What one call touches, and the labels that follow from it. */
import type { Label, Situation, Workspace } from "../events/types.ts";
import { parseAddress } from "../facts/addresses.ts";
import { hostMatcher } from "../facts/destinations.ts";
import type { Interpretation, ToolLabels } from "../policy/types.ts";
import { ANY_DATA } from "./network.ts";
import { NO_HOME, NO_ROOT, resolvePath } from "./paths.ts";
import type { Args, PackTool } from "./types.ts";

/** What the policy says that bears on a pack's reading of a call. */
export interface Setting {
  internal: readonly string[];
  safeToFetch: readonly string[];
  /** Programs that the user declares never to reach the network. */
  localPrograms: readonly string[];
}

export interface Activity {
  setting: Setting;
  workspace: Workspace & { home: string };
  /** Where relative paths start. */
  directory: string;
  /** Other checkouts of the workspace's repository. */
  worktrees: string[];
  /** Git remotes by name, as they are now. */
  remotes: Map<string, string>;
  returns: Set<Label>;
  reads: Set<string>;
  writes: Set<string>;
  /** The labels that the written text could pass on to a later task. */
  leaves: Set<Label>;
  /** URLs that are asked for, with nothing added. */
  fetches: Set<string>;
  /** Destinations that are given data. */
  sends: Set<string>;
  /** What they are given. */
  payload: string[];
  /** Named ways out that were internal when the task began, such as a git remote. */
  routes: Set<string>;
  reroutes: Set<string>;
  copiesRoutes?: ToolLabels["copiesRoutes"];
  /** Targets that untrusted content must not choose. */
  guarded: Set<string>;
  /** Sentences stored where a later task reads them as instructions. */
  instructions: string[];
  changes?: "write" | "send";
  /** A repeat could have its effect twice. */
  once?: boolean;
  /** Its result can be any text that the caller works out. */
  computes?: boolean;
  forbid?: string;
}

function startActivity(setting: Setting, workspace: Workspace | undefined, now: Situation): Activity {
  const home = resolvePath(workspace?.home ?? NO_HOME, "/", NO_HOME);
  const root = resolvePath(workspace?.root ?? NO_ROOT, "/", home);
  const start = now.cwd ? resolvePath(now.cwd, root, home) : root;
  const paths = (kind: "protected" | "sealed"): string[] =>
    [...(workspace?.[kind] ?? []), ...(now[kind] ?? [])].map((path) => resolvePath(path, root, home));
  return {
    setting,
    workspace: { ...workspace, root, home, protected: paths("protected"), sealed: paths("sealed") },
    directory: start,
    worktrees: now.worktrees ?? [],
    remotes: new Map(Object.entries({ ...workspace?.remotes, ...now.remotes })),
    returns: new Set(),
    reads: new Set(),
    writes: new Set(),
    leaves: new Set(["private"]),
    fetches: new Set(),
    sends: new Set(),
    payload: [],
    routes: new Set(),
    reroutes: new Set(),
    guarded: new Set(),
    instructions: [],
  };
}

function effectOf({ sends, changes, guarded }: Activity): ToolLabels["effect"] {
  if (sends.size > 0) return "send";
  return changes ?? (guarded.size > 0 ? "write" : "read");
}

/** Anyone may have written a file of a repository, so an upload cannot wait for other untrusted content to be held. */
const uploads = ({ reads, payload }: Activity): boolean => reads.size > 0 && payload.includes(ANY_DATA);

export function interpretCall(
  describe: NonNullable<PackTool["describe"]>,
  setting: Setting,
  args: Args,
  workspace?: Workspace,
  situation: Situation = {},
): Interpretation {
  const activity = startActivity(setting, workspace, situation);
  describe(args, activity);
  const { returns, reads, instructions } = activity;
  const isSafe = (url: string): boolean => hostMatcher(setting.safeToFetch)(parseAddress(url));
  const to = [...activity.sends, ...[...activity.fetches].filter((url) => !isSafe(url))];
  const secret = returns.has("secret");
  const effect = effectOf(activity);
  // A copy of a credential is carried too, so that its new place is marked.
  const carried = secret ? ["a credential"] : to.length > 0 || activity.routes.size > 0 ? [...reads] : [];
  const labels: ToolLabels = {
    // Only a `write` is checked for dictated text, and every check of destinations applies to it too.
    effect: instructions.length > 0 ? "write" : effect,
    result: { returns: secret ? [...returns.add("private")] : [...returns] },
    to: ["to"],
    controls: ["target"],
    content: ["text"],
    carries: ["carried"],
    carriesSecret: secret,
    carriesUntrusted: uploads(activity),
    readsPlace: ["reads"],
    place: ["writes"],
    leaves: [...activity.leaves],
    routes: [...activity.routes],
    reroutes: [...activity.reroutes],
    copiesRoutes: activity.copiesRoutes,
    idempotent: !activity.once,
    mayQuote: instructions.length === 0,
    computes: activity.computes,
    forbid: activity.forbid,
  };
  const text = [...activity.payload, ...instructions];
  return {
    labels,
    args: {
      ...args,
      to,
      target: [...activity.guarded],
      text,
      carried,
      reads: [...reads],
      writes: [...activity.writes],
    },
  };
}
