import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const ROOT = resolve(import.meta.dirname, "../..");
export const BIN = join(ROOT, "dist/bin.js");
export const SHARED = resolve(ROOT, "../shared");
export const hasShared = existsSync(SHARED);

export interface CliOptions {
  cwd?: string;
  input?: string | Uint8Array;
  env?: Record<string, string | undefined>;
}

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Runs the built command line to its end, in the repository's root unless told otherwise. */
export function cli(args: string[], { cwd = ROOT, input = "", env }: CliOptions = {}): Promise<CliResult> {
  return new Promise((done) => {
    const options = { cwd, env: { ...process.env, FORCE_COLOR: undefined, ...env }, maxBuffer: 1 << 28 };
    const child = execFile(process.execPath, [BIN, ...args], options, (_error, stdout, stderr) =>
      done({ code: child.exitCode, stdout, stderr }),
    );
    // A command may end without reading its input.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** A folder that holds `files` and is removed after the running test. */
export function tempFolder(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "chainbrake-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const toJsonLines = (values: unknown[]): string => values.map((value) => `${JSON.stringify(value)}\n`).join("");

export const fromJsonLines = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
