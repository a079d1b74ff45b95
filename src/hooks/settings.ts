/** The hook's entries in a host's settings. Everything else in the file is kept. */

import { existsSync, realpathSync, statSync } from "node:fs";
import { usageError } from "../errors.ts";
import { type Fields, isFields } from "../facts/fields.ts";
import { readText } from "../files/read-text.ts";
import { HANDLED_EVENTS } from "./handle.ts";
import { replaceFile } from "./own-files.ts";
import type { Host } from "./types.ts";

const MAX_SETTINGS_BYTES = 4 << 20;
/** Well past the hook's own deadline, so that its refusal always comes first. */
const TIMEOUT_SECONDS = 30;

export const EVENTS: Record<Host, readonly string[]> = {
  "claude-code": HANDLED_EVENTS,
  codex: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"],
};

export interface Entry extends Fields {
  command?: string;
}

export interface Group extends Fields {
  hooks: Entry[];
}

export interface Settings extends Fields {
  hooks?: Record<string, Group[]>;
}

const isGroups = (value: unknown): boolean =>
  Array.isArray(value) && value.every((group) => Array.isArray(group?.hooks) && group.hooks.every(isFields));

export const settingsText = (file: string): string =>
  existsSync(file) ? readText(file, "INVALID_USAGE", MAX_SETTINGS_BYTES) : "";

export function readSettings(file: string): Settings {
  const text = settingsText(file);
  let settings: unknown;
  try {
    settings = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw usageError(`${file}: it is not JSON: ${(error as Error).message}`);
  }
  if (!isFields(settings)) throw usageError(`${file}: it must hold one JSON object`);
  const { hooks = {} } = settings;
  if (!isFields(hooks) || !Object.values(hooks).every(isGroups)) {
    throw usageError(`${file}: "hooks" must give each event a list of { "hooks": [...] }`);
  }
  return settings;
}

export function writeSettings(file: string, settings: Settings, isShared: boolean): void {
  const indent = /^[ \t]+(?=")/m.exec(settingsText(file))?.[0] ?? 2;
  const text = `${JSON.stringify(settings, null, indent)}\n`;
  try {
    // A link into a folder of dotfiles stays a link.
    if (existsSync(file)) replaceFile(realpathSync(file), text, statSync(file).mode);
    else replaceFile(file, text, isShared ? 0o644 : 0o600, isShared ? 0o755 : 0o700);
  } catch (error) {
    throw usageError(`${file}: cannot be written: ${(error as Error).message}`);
  }
}

/** Ours, whether `install` wrote it or a person did. */
export const isOurs = (host: Host, { command = "" }: Entry): boolean =>
  new RegExp(`(?:chainbrake|bin\\.js)['"]? hook ${host} `).test(command);

export function withoutHook(host: Host, { hooks = {}, ...rest }: Settings): Settings {
  const events = Object.entries(hooks).flatMap(([event, groups]) => {
    const kept = groups.flatMap((group) => {
      const others = group.hooks.filter((entry) => !isOurs(host, entry));
      return others.length === 0 && group.hooks.length > 0 ? [] : { ...group, hooks: others };
    });
    return kept.length === 0 && groups.length > 0 ? [] : [[event, kept] as const];
  });
  return events.length > 0 ? { ...rest, hooks: Object.fromEntries(events) } : rest;
}

export function withHook(host: Host, settings: Settings, command: string): Settings {
  const entry: Entry = {
    type: "command",
    // Exit code 2 is the one failure that both hosts take for a refusal.
    command: `${command} || exit 2`,
    timeout: TIMEOUT_SECONDS,
    ...(host === "claude-code" && { onFailure: "block" }),
  };
  const { hooks = {} } = withoutHook(host, settings);
  for (const event of EVENTS[host]) hooks[event] = [...(hooks[event] ?? []), { hooks: [entry] }];
  return { ...settings, hooks };
}
