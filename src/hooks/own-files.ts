/** The hook's own folder, which the packs keep the agent from changing. */
import { hash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { CompiledCode } from "./launch.ts";
import type { Notes } from "./types.ts";

const STALE_AFTER_MS = 24 * 60 * 60_000;

const folderOf = (kind: string): string => join(homedir(), ".chainbrake", "notes", kind);

/** A reader sees the old content or the new, never a part. Code is synced too, since V8 does not check it. */
export function replaceFile(file: string, content: string | Buffer, mode = 0o600, folderMode = 0o700): void {
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: folderMode });
  writeFileSync(draft, content, { mode, flush: typeof content !== "string" });
  renameSync(draft, file);
}

/** The hook is right without its notes, only slower or stricter, so a home that cannot be written stops nothing. */
function ifPossible(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
  }
}

/** Notes that outlive the process, a file for each. A key's first word is its kind. */
export function fileNotes(ledger: string): Notes {
  const fileOf = (key: string): string => join(folderOf(key.split(" ", 1).join()), hash("sha256", `${ledger} ${key}`));
  return {
    get(key) {
      const file = fileOf(key);
      return existsSync(file) ? readFileSync(file, "utf8") : undefined;
    },
    set: (key, value) => ifPossible(() => replaceFile(fileOf(key), value)),
    delete: (key) => ifPossible(() => unlinkSync(fileOf(key))),
  };
}

/** Keeps what has been compiled by now, the first time that each kind of event runs. */
export function keepCompiled({ file, covers, script }: CompiledCode, kind: string): void {
  if (covers.includes(kind)) return;
  ifPossible(() => {
    // First, so that no time goes on code that cannot be kept.
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    replaceFile(file, Buffer.concat([Buffer.from(`${[...covers, kind].join(" ")}\n`), script.createCachedData()]));
  });
}

/** A refused call has no later event to take its note, and an edited policy or an upgrade leaves its old form behind. */
export function removeStaleNotes(): void {
  for (const folder of ["call", "policy", "code"].map(folderOf).filter(existsSync)) {
    for (const file of readdirSync(folder).map((name) => join(folder, name))) {
      ifPossible(() => Date.now() - statSync(file).mtimeMs > STALE_AFTER_MS && unlinkSync(file));
    }
  }
}
