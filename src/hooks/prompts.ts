/** What arrives in the user's turn, which is not always the user's words. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { PromptEvent } from "../events/types.ts";
import type { Payload } from "./payload.ts";

/** Not an address, so it counts as an unknown author. */
const SOMEONE_ELSE = "<a message from elsewhere>";
const RELAYED = /^\s*<(?:channel|teammate-message|cross-session-message)[\s>]/;
const NOTIFICATION = /^\s*<task-notification>/;
const MENTION = /(?:^|\s)@(?:"([^"\n]{1,4096})"|([^\s#]{1,4096}))/g;

/** Nothing for the agent's own reminders and notifications: they vouch for nothing, and bring nothing new. */
export function promptOf({ prompt: text, source }: Payload): Omit<PromptEvent, "task"> | undefined {
  if (typeof text !== "string" || NOTIFICATION.test(text) || String(source).endsWith("_wakeup")) return undefined;
  const isUsers = ["user", "sdk", undefined].includes(source as string) && !RELAYED.test(text);
  return { type: "prompt", text, author: isUsers ? undefined : SOMEONE_ELSE };
}

/** Claude Code reads what a prompt mentions with `@`, and fires no tool event for it. */
export function mentionsIn(text: string, cwd: string): { files: string[]; resources: string[] } {
  const names = Array.from(text.matchAll(MENTION), ([, quoted, bare = ""]) => quoted ?? bare.replace(/[,.;:!?)]$/, ""));
  const isResource = (name: string): boolean => /^[\w-]{2,}:./.test(name);
  const isFile = (name: string): boolean => /[./]/.test(name) || existsSync(resolve(cwd, name));
  return { files: names.filter((name) => !isResource(name) && isFile(name)), resources: names.filter(isResource) };
}
