/** From the hook's flags to a guard: a ledger on this machine, or a service. */
import { userInfo } from "node:os";
import { dirname } from "node:path";
import { readText } from "../files/read-text.ts";
import type { Backend } from "../guard/backend-types.ts";
import { localBackend } from "../guard/local-backend.ts";
import { postgresKeyFile } from "../ledger/key.ts";
import { openStore } from "../ledger/open-store.ts";
import { parseDuration } from "../policy/duration.ts";
import type { HookOptions } from "./conversation.ts";
import { type HookFlags, isUrl, shellWord, toPath } from "./flags.ts";
import { programFile, settingsFile } from "./locations.ts";
import { fileNotes } from "./own-files.ts";
import { hookPolicy } from "./policy.ts";
import type { Host, Notes } from "./types.ts";
import { workspaceAt } from "./workspace.ts";

const MAX_TOKEN_BYTES = 4096;

interface Connection extends Pick<HookOptions, "notes" | "whereToApprove"> {
  backend: Backend;
  /** Files that the agent may not change, and those that it may not read either. */
  fixed: string[];
  sealed: string[];
}

async function toLedger(host: Host, db: string, flags: HookFlags): Promise<Connection> {
  const file = isUrl(db) ? undefined : toPath(db);
  const notes: Notes = fileNotes(file ?? db);
  const policyFiles = (flags.policy ?? []).map(toPath);
  const policy = await hookPolicy(host, policyFiles, notes);
  const approvalLifetimeMs = parseDuration(flags.approvalLifetime ?? "");
  // A database's URL may hold its password.
  const shown = file ? shellWord(file) : "URL";
  return {
    backend: localBackend({ policy, approvalLifetimeMs, store: await openStore(file ?? db) }),
    notes,
    fixed: file ? [file, ...policyFiles] : policyFiles,
    sealed: [toPath(process.env.CHAINBRAKE_KEY_FILE || (file ? `${file}.key` : postgresKeyFile()))],
    whereToApprove: (id) =>
      `Ask the user to run, in another terminal: chainbrake approvals approve ${id} --db ${shown}`,
  };
}

async function toService(url: string, tokenFile: string): Promise<Connection> {
  const { remoteBackend } = await import("../remote/index.ts");
  return {
    backend: remoteBackend({ url, token: readText(tokenFile, "INVALID_USAGE", MAX_TOKEN_BYTES).trim() }),
    notes: fileNotes(url),
    fixed: [],
    sealed: [tokenFile],
    whereToApprove: () => `A reviewer can approve it at ${new URL(url).origin}`,
  };
}

function userName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return undefined;
  }
}

export async function connect(host: Host, flags: HookFlags): Promise<HookOptions> {
  const { db = "", server, tokenFile = "" } = flags;
  const { fixed, sealed, ...connection } = await (server
    ? toService(server, toPath(tokenFile))
    : toLedger(host, db, flags));
  // The packs know a project's settings by name, in any directory.
  const settings = [settingsFile(host, "user"), settingsFile(host, "managed")];
  const guarded = { protected: [...fixed, ...settings, dirname(programFile())], sealed };
  return {
    ...connection,
    host,
    tenant: "default",
    principal: userName(),
    workspaceAt: (cwd) => workspaceAt(cwd, guarded),
  };
}
