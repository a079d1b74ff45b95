/** Where each host keeps its settings. */
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Host } from "./types.ts";

export const SCOPES = ["user", "project", "managed"] as const;
export type Scope = (typeof SCOPES)[number];

const CLAUDE_MANAGED: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

export function settingsFile(host: Host, scope: Scope): string {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  if (host === "codex") {
    const folders = { user: CODEX_HOME || join(homedir(), ".codex"), project: ".codex", managed: "/etc/codex" };
    return resolve(folders[scope], "hooks.json");
  }
  if (scope === "managed") return join(CLAUDE_MANAGED[process.platform] ?? "/etc/claude-code", "managed-settings.json");
  // The command names paths on this machine, so it stays out of the settings that a project shares.
  if (scope === "project") return resolve(".claude/settings.local.json");
  return resolve(CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json");
}

export const settingsFiles = (host: Host): string[] => SCOPES.map((scope) => settingsFile(host, scope));

/** Homebrew removes a version's own folder when it upgrades, and keeps a link to the present one. */
export const lastingNode = (node: string): string => node.replace(/\/Cellar\/(node(?:@\d+)?)\/[^/]+\//, "/opt/$1/");

/** The running `chainbrake`, behind any link that npm made to it. */
export const programFile = (): string => realpathSync.native(process.argv[1] ?? "");
