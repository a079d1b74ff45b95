/** What a workspace is like now. It reads git's files itself, since starting git would cost a hook too much time. */
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Workspace } from "../events/types.ts";
import { repositoryUrl } from "../packs/network.ts";

const MAX_SETTINGS_BYTES = 1 << 20;
const REMOTE_SECTION = /^\s*\[remote\s+"([^"]+)"\]([^[]*)/gm;
const REMOTE_URL = /^\s*(?:push)?url\s*=\s*"?([^\s"]+)/gim;
const REGISTRY = /^\s*(?:(?:@[\w.-]+:)?registry|(?:extra-)?index-url)\s*=\s*"?(https?:\/\/[^\s"]+)/gm;
const PUBLIC_REGISTRIES = ["https://registry.npmjs.org", "https://pypi.org/simple", "https://pypi.org/pypi"];

/** Empty for anything but a small plain file. */
function textOf(file: string): string {
  const stats = existsSync(file) ? statSync(file) : undefined;
  return stats?.isFile() && stats.size <= MAX_SETTINGS_BYTES ? readFileSync(file, "utf8") : "";
}

function repositoryRoot(directory: string, home: string): string | undefined {
  if (existsSync(join(directory, ".git"))) return directory;
  const parent = dirname(directory);
  return parent === directory || parent === home ? undefined : repositoryRoot(parent, home);
}

function gitFolder(root: string): string {
  // In a worktree or submodule, `.git` is a file that points elsewhere.
  const directory = resolve(root, /^gitdir: (.+)/.exec(textOf(join(root, ".git")))?.[1] ?? ".git");
  return resolve(directory, textOf(join(directory, "commondir")).trim());
}

/** Every checkout of the repository, the main one included. */
export function worktreesOf(root: string): string[] {
  const main = gitFolder(root);
  const list = join(main, "worktrees");
  if (!existsSync(list) || !statSync(list).isDirectory()) return [];
  const links = readdirSync(list).map((name) => resolve(list, name, textOf(join(list, name, "gitdir")).trim()));
  return [main, ...links].filter((link) => basename(link) === ".git").map(dirname);
}

/** Without any password that a URL holds, since the workspace goes into the ledger. */
function remotesOf(root: string): [name: string, url: string][] {
  return [...textOf(join(gitFolder(root), "config")).matchAll(REMOTE_SECTION)].flatMap(([, name = "", settings = ""]) =>
    Array.from(settings.matchAll(REMOTE_URL), ([, url = ""]): [string, string] => [name, repositoryUrl(url) ?? url]),
  );
}

function registriesOf(root: string, home: string): string[] {
  const files = [join(root, ".npmrc"), join(home, ".npmrc"), join(home, ".config/pip/pip.conf")];
  const named = files.flatMap((file) => Array.from(textOf(file).matchAll(REGISTRY), ([, url = ""]) => url));
  return [...PUBLIC_REGISTRIES, ...named.flatMap((url) => repositoryUrl(url) ?? [])];
}

export function workspaceAt(cwd: string, guarded: Pick<Workspace, "protected" | "sealed"> = {}): Workspace {
  const home = homedir();
  const directory = resolve(cwd);
  const root = (existsSync(directory) && repositoryRoot(directory, home)) || directory;
  const remotes = remotesOf(root);
  const hosted = remotes.flatMap(([, url]) => repositoryUrl(url) ?? []);
  return {
    root,
    home,
    remotes: Object.fromEntries(remotes),
    internal: [...new Set([...hosted, ...registriesOf(root, home)])],
    ...guarded,
  };
}
