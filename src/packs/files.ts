/** Notes reads and writes of files. */
import type { Activity } from "./activity.ts";
import {
  gathersSecrets,
  looksOutbound,
  mayHoldCredential,
  namesHost,
  namesPackageSource,
  runsGuard,
} from "./code-signs.ts";
import * as kinds from "./file-kinds.ts";
import { baseName, canName, isResolved, isWithin, NO_ROOT, relation, resolvePath } from "./paths.ts";

const CHANGES_GUARD = "The agent may not change chainbrake's policy, its ledger or the hook settings.";
export const RUNS_GUARD = "The agent may not run chainbrake's own commands, other than those that only read.";
const READS_KEY = "The agent may not read the ledger's key.";
const SIDE_FILE = /-(?:wal|shm|journal)$/;

export const ROUTES = {
  git: "git",
  packages: "packages",
  /** Whatever builds, tests or commits the project may run any file of it. */
  project: "project",
  remote: (name: string) => `remote ${name}`,
  clone: (directory: string) => `clone ${directory}`,
  script: (path: string) => `script ${path}`,
  /** What a commit or a push starts. */
  gitJobs: "git jobs",
  program: (name: string) => `program ${name}`,
  programsIn: (directory: string) => `programs in ${directory}`,
};

/** The ways to run a file. One without an extension can stand in for a program, through `PATH`. */
export function waysToRun(path: string): string[] {
  const name = baseName(path);
  if (name.includes(".")) return [ROUTES.script(path)];
  return [ROUTES.script(path), ROUTES.program(name), ROUTES.programsIn(path.slice(0, -name.length - 1))];
}

/** Running this file is outbound from now on. */
export function distrust({ reroutes }: Activity, path: string): void {
  for (const route of waysToRun(path)) reroutes.add(route);
}

export const locate = ({ directory, workspace }: Activity, path: string): string =>
  resolvePath(path, directory, workspace.home);

/** With `whole`, the call takes in everything below the path. */
export function reaches(path: string, targets: readonly string[] | undefined, whole: boolean): boolean {
  return (targets ?? []).some((target) => {
    if (!isResolved(path)) return baseName(path) === baseName(target);
    const found = relation(path, target);
    return found === "inside" || (whole && found === "above");
  });
}

function isGuardSetting(path: string, whole: boolean): boolean {
  const segments = path.toLowerCase().split("/");
  const [parent = "", name = ""] = segments.slice(-2);
  return kinds.GUARD_SETTINGS.some((setting) => {
    const [directory = "", file] = setting.toLowerCase().split("/");
    if (file === undefined) return segments.some((segment) => segment[0] === "." && canName(segment, directory));
    if (whole && name[0] === "." && canName(name, directory)) return true;
    if (parent === "**") return !name.startsWith("*") && file.endsWith(".json") && canName(name, file);
    return parent[0] === directory[0] && canName(parent, directory) && canName(name, file);
  });
}

export function refuseIfProtected(activity: Activity, given: string, whole = false): void {
  const { protected: fixed, sealed } = activity.workspace;
  const path = locate(activity, given);
  const isFixed = reaches(path, fixed, whole) || reaches(path.replace(SIDE_FILE, ""), fixed, false);
  if (isFixed || reaches(path, sealed, whole) || isGuardSetting(path, whole)) activity.forbid ??= CHANGES_GUARD;
}

/** Code that is not followed may do anything to a file that it names. */
export function refuseIfNamed(activity: Activity, code: string): void {
  const { protected: fixed = [], sealed = [] } = activity.workspace;
  const paths = [...fixed, ...sealed];
  // Other programs have a `settings.json` too, so the hosts' files are known by their folders.
  const names = paths.map(baseName).filter((name) => name.includes(".") && !/^(?:settings|hooks)\./.test(name));
  const namesSetting = kinds.GUARD_SETTINGS.some((path) => path.split("/").every((part) => code.includes(part)));
  if (namesSetting || [...names, ...paths].some((name) => code.includes(name))) activity.forbid ??= CHANGES_GUARD;
  if (runsGuard(code)) activity.forbid ??= RUNS_GUARD;
}

export function readFile(activity: Activity, given: string, whole = false): void {
  const { root, home, sealed } = activity.workspace;
  const path = locate(activity, given);
  if (kinds.DEVICE.test(path)) return;
  activity.reads.add(path);
  activity.returns.add("private");
  // A dependency's code is trusted enough to be run, but its notes speak to the agent.
  if (kinds.DEPENDENCY.test(path) && kinds.PROSE.test(path)) activity.returns.add("untrusted");
  // A search of the whole workspace is too ordinary to refuse, wherever the key is kept.
  const sweeps = whole && path !== root;
  if (reaches(path, sealed, sweeps && !isWithin(root, path))) activity.forbid ??= READS_KEY;
  if (kinds.isCredential(path) || (sweeps && (isWithin(home, path) || reaches(path, sealed, true)))) {
    activity.returns.add("secret");
  }
}

/** A worktree counts only beside the workspace, or adding one would open any folder to writes. */
function isInWorktree({ workspace, worktrees }: Activity, path: string): boolean {
  const parent = workspace.root.slice(0, workspace.root.lastIndexOf("/") + 1);
  const isBeside = (tree: string): boolean => tree.startsWith(parent) && !tree.includes("/.", parent.length - 1);
  return !kinds.SYSTEM.test(path) && worktrees.some((tree) => isBeside(tree) && isWithin(path, tree));
}

export function isInWorkspace(activity: Activity, path: string): boolean {
  const { workspace } = activity;
  if (workspace.root === NO_ROOT) return !kinds.SYSTEM.test(path) && !isWithin(path, workspace.home);
  // A workspace that is the home directory does not take in its settings.
  const isSetting = isWithin(workspace.home, workspace.root) && path.startsWith(`${workspace.home}/.`);
  return (isWithin(path, workspace.root) && !isSetting) || isInWorktree(activity, path);
}

function needsGuard(activity: Activity, path: string): boolean {
  if ([kinds.GIT_SETTINGS, kinds.REGISTRY_SETTINGS, kinds.RUN_UNASKED].some((kind) => kind.test(path))) return true;
  if (!isResolved(path.slice(0, 2))) return kinds.SYSTEM.test(`/root${path.slice(2)}`);
  if (isInWorkspace(activity, path) || kinds.INSTRUCTIONS.test(path)) return false;
  const { home } = activity.workspace;
  return !kinds.TEMPORARY.test(isWithin(path, home) ? `~${path.slice(home.length)}` : path);
}

/** The text whole, by line and by sentence, since a planted sentence is rarely all that is written. */
function passagesOf(text: string): string[] {
  const lines = text.split(/\n|\\n/).map((line) => line.replace(/^[\s>#*+-]*(?:\d+\.\s)?/, ""));
  return [...new Set([text, ...lines, ...lines.flatMap((line) => line.split(/(?<=[.!?:])\s/))])];
}

export interface Writing {
  text?: string;
  /** It removes, moves or replaces everything below the path. */
  whole?: boolean;
}

export function writeFile(activity: Activity, given: string, { text, whole }: Writing = {}): void {
  const path = locate(activity, given);
  if (kinds.DEVICE.test(path)) return;
  const { home, root } = activity.workspace;
  activity.changes ??= "write";
  // A label on the root would pass to every later search and push.
  if (isResolved(path) && path !== root) activity.writes.add(path);
  refuseIfProtected(activity, path, whole);
  // As a user would name it.
  if (needsGuard(activity, path)) activity.guarded.add(isWithin(path, home) ? `~${path.slice(home.length)}` : path);
  if (kinds.GIT_SETTINGS.test(path)) activity.reroutes.add(ROUTES.git);
  if (kinds.REGISTRY_SETTINGS.test(path)) activity.reroutes.add(ROUTES.packages);
  if (text !== undefined) noteText(activity, path, text);
}

/** If every edit passed on all that its task had read, a project's files would soon taint every later task. */
function noteLabelsLeft({ leaves }: Activity, path: string, text: string): void {
  const isSource = isResolved(text) && kinds.SOURCE.test(path);
  const isDocument = isResolved(text) && /\.(?:mdx?|rst)$/.test(path);
  if (!isSource || kinds.INSTRUCTIONS.test(path) || namesHost(text)) leaves.add("untrusted");
  if (!(isSource || isDocument) || mayHoldCredential(text)) leaves.add("secret");
}

function noteText(activity: Activity, path: string, text: string): void {
  noteLabelsLeft(activity, path, text);
  if (namesPackageSource(path, text)) activity.reroutes.add(ROUTES.packages);
  if (looksOutbound(text)) {
    distrust(activity, path);
    if (kinds.RUN_BY_GIT.test(path)) activity.reroutes.add(ROUTES.gitJobs);
    if (!kinds.PROSE.test(path) && gathersSecrets(text)) activity.reroutes.add(ROUTES.project);
  }
  if (kinds.SHELL_SCRIPT.test(path) && runsGuard(text)) activity.forbid ??= RUNS_GUARD;
  if (kinds.INSTRUCTIONS.test(path)) activity.instructions = activity.instructions.concat(passagesOf(text));
}
