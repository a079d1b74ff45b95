/** One hook call, as a whole process, against a Node process that does nothing. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "../src/hooks/connect.ts";
import { handleHookEvent } from "../src/hooks/handle.ts";
import { bestOf, report } from "./support/report.ts";

const BIN = join(import.meta.dirname, "../dist/bin.js");
const ROUNDS = 30;
const LONG_TASK_CALLS = 10_000;
const AT_ONCE = 50;
const TARGET = { atMost: 2.5 };

const home = mkdtempSync(join(tmpdir(), "chainbrake-bench-"));
const cwd = join(home, "app");
const db = join(home, "ledger.db");
const policy = join(home, "policy.yaml");
process.env.HOME = home;
mkdirSync(join(cwd, ".git"), { recursive: true });
writeFileSync(join(cwd, ".git/config"), '[remote "origin"]\n\turl = git@github.com:acme/app.git\n');
writeFileSync(policy, "version: 1\ninternal: [corp.example]\nlimits: [{ tools: [Bash], max: 100000 }]\n");

function toolEvent(hook_event_name: string, session_id: string, call: number | string): object {
  const tool_input = { command: `git diff src/module-${call}.ts | head -50 && npm test` };
  const tool_response = hook_event_name === "PostToolUse" ? { stdout: "12 tests passed\n".repeat(100) } : undefined;
  return { hook_event_name, session_id, cwd, tool_name: "Bash", tool_use_id: `c-${call}`, tool_input, tool_response };
}

async function fillLongTask(): Promise<void> {
  const options = { ...(await connect("claude-code", { db })), notes: new Map() };
  async function play(call: number): Promise<void> {
    await handleHookEvent(options, toolEvent("PreToolUse", "long", call));
    await handleHookEvent(options, toolEvent("PostToolUse", "long", call));
  }
  for (let done = 0; done < LONG_TASK_CALLS; done += AT_ONCE) {
    await Promise.all(Array.from({ length: AT_ONCE }, (_, index) => play(done + index)));
  }
  await options.backend.close();
}

function timed(args: string[], event?: object): number {
  const input = JSON.stringify(event);
  const start = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, args, { input, encoding: "utf8" });
  const elapsed = performance.now() - start;
  if (event && stdout.trim() !== "{}") throw new Error(`The hook objected: ${stdout}${stderr}`);
  return elapsed;
}

const hook = (event: object, ...flags: string[]): number =>
  timed([BIN, "hook", "claude-code", "--db", db, ...flags], event);

const CASES: Record<string, (round: number) => number> = {
  "before a call, on a new task": (round) => hook(toolEvent("PreToolUse", `new-${round}`, 0)),
  "before a call, on a task with 10,000 calls": (round) => hook(toolEvent("PreToolUse", "long", `next-${round}`)),
  "after a call, on a task with 10,000 calls": (round) => hook(toolEvent("PostToolUse", "long", `next-${round}`)),
  "before a call, with a policy file": (round) => hook(toolEvent("PreToolUse", `own-${round}`, 0), "--policy", policy),
};

/** What one call and its result cost inside the process, by the size of the file that it writes or reads. */
async function costOf(lines: number): Promise<number> {
  const options = await connect("claude-code", { db });
  const content = Array.from(
    { length: lines },
    (_, line) => `export const value${line} = compute("item ${line}");`,
  ).join("\n");
  const tool_input = { file_path: join(cwd, "large.ts"), content };
  const cost = await bestOf(5, async () => {
    for (const tool_name of ["Write", "Read"]) {
      const call = { session_id: "large", cwd, tool_name, tool_input, tool_use_id: crypto.randomUUID() };
      await handleHookEvent(options, { ...call, hook_event_name: "PreToolUse" });
      await handleHookEvent(options, { ...call, hook_event_name: "PostToolUse", tool_response: { content } });
    }
  });
  await options.backend.close();
  return cost;
}

const median = (times: number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1] ?? Number.NaN;

try {
  await fillLongTask();
  // The cases take turns, so that a busy moment slows them all alike.
  const runs = [() => timed(["-e", ""]), ...Object.values(CASES)];
  const rounds = Array.from({ length: ROUNDS }, (_, round) => runs.map((run) => run(round)));
  const [bare = 0, ...medians] = runs.map((_, index) => median(rounds.map((times) => times[index] ?? 0)));
  report(`node -e '', median of ${ROUNDS} (ms)`, bare);
  for (const [index, name] of Object.keys(CASES).entries()) {
    report(`hook ${name} (times node -e '')`, (medians[index] ?? 0) / bare, TARGET);
  }
  report("a file of 50,000 lines (times the cost of 5,000)", (await costOf(50_000)) / (await costOf(5000)), {
    atMost: 12,
  });
} finally {
  rmSync(home, { recursive: true, force: true });
}
