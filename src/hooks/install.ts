/** `chainbrake hook install` and `uninstall`. */

import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { safeText } from "../cli/terminal.ts";
import { usageError } from "../errors.ts";
import { switchedOff } from "./doctor.ts";
import { checkFlags, flagWords, type HookFlags, isUrl, shellWord, toPath } from "./flags.ts";
import { lastingNode, programFile, type Scope, settingsFile } from "./locations.ts";
import { hookPolicy } from "./policy.ts";
import { readSettings, withHook, withoutHook, writeSettings } from "./settings.ts";
import type { Host } from "./types.ts";

export const DEFAULT_LEDGER = "~/.chainbrake/ledger.db";

const NEXT_STEP: Record<Host, string> = {
  "claude-code": "Restart Claude Code",
  codex: "Start Codex and trust the hook under /hooks",
};

interface Target {
  scope: Scope;
  settings?: string;
}

const fileOf = (host: Host, { scope, settings }: Target): string =>
  settings === undefined ? settingsFile(host, scope) : resolve(settings);

/** The hook runs in any directory. */
const anchored = (path: string): string => (isUrl(path) || path.startsWith("~/") ? path : resolve(path));

export async function install(host: Host, options: Target & HookFlags): Promise<void> {
  const { server, db = server ? undefined : DEFAULT_LEDGER, tokenFile, policy, approvalLifetime } = options;
  const flags: HookFlags = {
    db: db && anchored(db),
    policy: policy?.map(anchored),
    server,
    tokenFile: tokenFile && anchored(tokenFile),
    approvalLifetime,
  };
  // Installed with a fault, the hook would refuse every call.
  checkFlags(flags);
  await hookPolicy(host, (policy ?? []).map(toPath), new Map());
  if (URL.parse(db ?? "")?.password)
    throw usageError("The agent can read the settings. Give the password as PGPASSWORD.");

  const file = fileOf(host, options);
  const command = [lastingNode(process.execPath), programFile(), "hook", host, ...flagWords(flags)]
    .map(shellWord)
    .join(" ");
  writeSettings(file, withHook(host, readSettings(file), command), options.scope === "managed");
  console.log(`Installed the hook in ${safeText(file)}.\n${NEXT_STEP[host]}, then check it with: chainbrake doctor`);
  const obstacle = switchedOff(host, file);
  if (obstacle) console.error(`It will not run yet: ${safeText(obstacle)}`);
}

export function uninstall(host: Host, target: Target): void {
  const file = fileOf(host, target);
  const settings = readSettings(file);
  const rest = withoutHook(host, settings);
  const isThere = !isDeepStrictEqual(rest.hooks ?? {}, settings.hooks ?? {});
  if (isThere) writeSettings(file, rest, target.scope === "managed");
  console.log(isThere ? `Removed the hook from ${safeText(file)}.` : `The hook is not in ${safeText(file)}.`);
}
