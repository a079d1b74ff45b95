/** Git. The remotes that the workspace had when the task began are internal; any other is a destination. */
import type { Activity } from "../activity.ts";
import { isInWorkspace, locate, ROUTES, reaches, refuseIfProtected } from "../files.ts";
import { fetchFrom, isOwnRepository, repositoryUrl, sendAnywhere, sendTo } from "../network.ts";
import { describePatch } from "../patch.ts";
import { baseName, isResolved } from "../paths.ts";
import { among, parseOptions } from "./options.ts";
import { type Call, type Program, read, type Session, write } from "./session.ts";

const HARMLESS_SETTING =
  /^(?:user\.(?:name|email)|color\..*|advice\..*|init\.defaultbranch|pull\.(?:rebase|ff)|push\.(?:default|autosetupremote)|fetch\.prune|rebase\.auto\w+|rerere\.\w+|merge\.(?:ff|conflictstyle)|diff\.(?:renames|algorithm|noprefix)|log\.\w+|status\.\w+|(?:commit|tag)\.gpgsign|safe\.directory|gc\.auto|core\.(?:autocrlf|eol|filemode|ignorecase|quotepath|longpaths|whitespace))$/i;
const COMMAND_SETTING = /^(?:core\.(?:pager|editor)|sequence\.editor)$/i;
const SHOWS_FILES = "show diff log blame annotate cat-file grep hash-object whatchanged";
const SHOWS = `status rev-parse rev-list ls-files ls-tree describe shortlog reflog show-ref for-each-ref merge-base name-rev
  check-ignore check-attr count-objects diff-tree diff-index diff-files range-diff cherry show-branch fsck var version help
  merge-tree verify-commit verify-tag patch-id check-ref-format`;
const REWRITES_FILES = "checkout restore rm mv";
const CHANGES = `add commit branch switch merge rebase reset revert cherry-pick stash tag init clean gc prune repack notes
  worktree bisect apply am format-patch archive bundle sparse-checkout symbolic-ref update-ref update-index write-tree
  commit-tree read-tree submodule lfs maintenance`;

/** The workspace's remotes, as reached from the present directory. */
export function useOwnRemotes(activity: Activity, names: readonly string[]): void {
  const { directory, routes } = activity;
  activity.returns.add("private");
  if (!isInWorkspace(activity, directory)) sendAnywhere(activity);
  routes.add(ROUTES.git);
  for (const name of names) {
    routes.add(ROUTES.remote(name));
    // Whoever changed it, and however, a remote is internal only at the address that it had.
    const url = repositoryUrl(activity.remotes.get(name) ?? "");
    if (url && !isOwnRepository(activity, url)) sendTo(activity, url);
  }
  for (let end = directory.length; end > 0; end = directory.lastIndexOf("/", end - 1)) {
    routes.add(ROUTES.clone(directory.slice(0, end)));
  }
}

export const remoteNames = ({ remotes }: Activity): string[] => ["origin", ...remotes.keys()];

function contact(session: Session, remote: string | undefined, sends: boolean): void {
  const { activity } = session;
  const url = remote && repositoryUrl(remote);
  if (sends) activity.reads.add(activity.directory);
  if (remote === undefined) useOwnRemotes(activity, remoteNames(activity));
  else if (remoteNames(activity).includes(remote)) useOwnRemotes(activity, [remote]);
  else if (isOwnRepository(activity, remote)) activity.routes.add(ROUTES.git);
  else if (url && !remote.includes("::")) (sends ? sendTo : fetchFrom)(activity, url);
  else if (/^(?:[./~]|file:)/.test(remote) && isResolved(remote)) (sends ? write : read)(session, remote);
  else sendAnywhere(activity);
}

function transfer(session: Session, command: string, args: readonly string[]): void {
  const { activity } = session;
  const { operands, has, values } = parseOptions(args, "-o --push-option --depth -j --jobs -s -X --repo");
  if (has("--upload-pack --receive-pack --exec")) sendAnywhere(activity);
  activity.changes = command === "push" ? "send" : (activity.changes ?? "write");
  const remotes = has("--multiple") ? operands : [operands[0], ...values("--repo")];
  for (const remote of remotes) contact(session, remote, command === "push");
}

export function clone(session: Session, args: readonly string[]): void {
  const { activity } = session;
  const { operands, has } = parseOptions(args, "-b --branch --depth -o --origin --filter -j --reference");
  const [remote = "", target = baseName(remote).replace(/\.git$/, "")] = operands;
  if (has("-c --config -u --upload-pack --template")) sendAnywhere(activity);
  contact(session, remote, false);
  write(session, target);
  if (isOwnRepository(activity, remote)) return;
  const directory = locate(activity, target);
  activity.reroutes.add(directory === activity.workspace.root ? ROUTES.git : ROUTES.clone(directory));
}

function remote(session: Session, args: readonly string[]): void {
  const { activity } = session;
  const { operands, has } = parseOptions(args, "-t -m");
  const [action = "", name = "", value = ""] = operands;
  if (among("show update prune", action)) contact(session, name || undefined, false);
  if (!among("add set-url rename", action) || (action === "set-url" && isOwnRepository(activity, value))) return;
  activity.reroutes.add(isResolved(name + value) ? ROUTES.remote(action === "rename" ? value : name) : ROUTES.git);
  activity.guarded.add(repositoryUrl(value) ?? value);
  if (has("-f --fetch")) contact(session, value, false);
}

function config({ activity }: Session, args: readonly string[]): void {
  const { operands, has } = parseOptions(args, "-f --file --type");
  const [key = "", value] = among("set get list unset", operands[0] ?? "") ? operands.slice(1) : operands;
  const changes = has("-e --edit") || key === "edit" || (value !== undefined && !has("--get --get-all --get-regexp"));
  if (!changes || HARMLESS_SETTING.test(key)) return;
  activity.guarded.add(`<the git setting ${key}>`);
  if (!/^core\.hookspath$/i.test(key)) activity.reroutes.add(ROUTES.git);
}

/** Local commands that can be told to run a program or reach a remote. */
function followExtras(session: Session, command: string, call: Call): void {
  const { activity } = session;
  const { operands, values, has } = parseOptions(call.args, "-m --message -x --exec -F --file -o --output -b");
  const [action = "", ...rest] = operands;
  // The ledger is beside its key, and is never tracked.
  if (command === "clean" && !has("-n --dry-run"))
    for (const path of operands.length > 0 ? operands : ["."]) {
      if (reaches(locate(activity, path), activity.workspace.sealed, true)) refuseIfProtected(activity, path, true);
    }
  if (command === "rebase") for (const script of values("-x --exec")) session.runScript(script);
  if (command === "bisect" && action === "run") session.runProgram(call.args.slice(1));
  if (among("apply am", command)) describePatch(call.input ?? "", activity);
  if (among("commit tag notes", command)) for (const path of values("-F --file")) read(session, path);
  if (among("archive format-patch", command)) for (const path of values("-o --output")) write(session, path);
  if (command === "worktree" && action === "add") activity.worktrees.push(locate(activity, rest[0] ?? "."));
  if (command === "bundle" && action === "create") write(session, rest[0] ?? "");
  if (has("--remote") && command === "archive") sendAnywhere(activity);
  if (!among("submodule lfs", command)) return;
  if (action === "foreach") session.runScript(rest.join(" "));
  else if (action === "add") clone(session, rest);
  else if (action === "set-url") config(session, ["submodule.url", ...rest]);
  else if (among("update pull fetch push", action))
    contact(session, command === "lfs" ? rest[0] : undefined, action === "push");
}

function runCommand(session: Session, command: string, call: Call): void {
  const { activity } = session;
  const { args } = call;
  if (among("commit push", command)) activity.routes.add(ROUTES.project).add(ROUTES.gitJobs);
  if (among("push pull fetch ls-remote", command)) transfer(session, command, args);
  else if (command === "clone") clone(session, args);
  else if (command === "remote") remote(session, args);
  else if (command === "config") config(session, args);
  else if (command.startsWith("credential")) activity.returns.add("secret");
  else if (among(SHOWS_FILES, command)) {
    const { operands, values, has } = parseOptions(args, "-S -G -e -n --grep --author --output");
    for (const path of operands.slice(command === "grep" && !has("-e") ? 1 : 0))
      read(session, path.replace(/^[^/]*:/, ""));
    for (const path of values("--output")) write(session, path);
    if (command === "grep" && has("-O --open-files-in-pager")) sendAnywhere(activity);
  } else if (among(REWRITES_FILES, command)) {
    activity.changes ??= "write";
    for (const path of parseOptions(args).operands)
      refuseIfProtected(activity, path, among("rm mv", command) && !args.includes("--cached"));
  } else if (among(CHANGES, command)) {
    activity.changes ??= "write";
    followExtras(session, command, call);
  } else if (!among(SHOWS, command)) sendAnywhere(activity);
}

export const git: Program = (session, call) => {
  const { activity } = session;
  const { directory } = activity;
  const { operands, values, has } = parseOptions(
    call.args,
    "-C -c --git-dir --work-tree --namespace --config-env",
    true,
  );
  const [command = "help", ...args] = operands;
  for (const target of values("-C")) activity.directory = locate(activity, target);
  for (const setting of values("-c")) {
    const [key = ""] = setting.split("=", 1);
    if (COMMAND_SETTING.test(key)) session.runScript(setting.slice(key.length + 1));
    else if (!HARMLESS_SETTING.test(key) && setting !== "core.hooksPath=/dev/null") sendAnywhere(activity);
  }
  if (has("--git-dir --config-env --exec-path")) session.diverted = true;
  if (command !== "clone") activity.returns.add("private");
  runCommand(session, command, { ...call, args });
  activity.directory = directory;
};
