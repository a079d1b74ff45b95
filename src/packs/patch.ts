/** Notes the files that a patch changes, in Codex's format or as a unified diff. */
import type { Activity } from "./activity.ts";
import { writeFile } from "./files.ts";

const HEADER = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)|^(?:\+\+\+|---) (?:[ab]\/)?([^\t]+)/;

export function describePatch(patch: string, activity: Activity): void {
  const added = new Map<string, string[]>();
  let lines: string[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const header = HEADER.exec(line);
    const path = (header?.[1] ?? header?.[2])?.trim();
    if (path) {
      lines = added.get(path) ?? [];
      added.set(path, lines);
    } else if (line.startsWith("+")) lines.push(line.slice(1));
  }
  activity.changes ??= "write";
  for (const [path, text] of added) writeFile(activity, path, { text: text.join("\n") });
}
