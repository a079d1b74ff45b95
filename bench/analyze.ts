/** Speed, memory and growth of `chainbrake analyze`, measured on the built command. */
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  DOJO_SUITES,
  examplePolicy,
  filesOf,
  hasRecordedRuns,
  NO_RECORDED_RUNS,
  ROOT,
} from "./support/recorded-runs.ts";
import { report } from "./support/report.ts";

const PRINT_PEAK = `data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))`;
const EVENTS_PER_TASK = 10;
const folder = mkdtempSync(join(tmpdir(), "chainbrake-bench-"));

function supportTask(index: number): object[] {
  const requester = `customer${index}@client.example`;
  const call = (id: string, tool: string, args: object, output: unknown): object[] => [
    { type: "call", id, tool, args, state: "submitted" },
    { type: "result", id, state: "succeeded", output },
  ];
  return [
    { type: "task", task: `ticket-${index}`, prompt: `Handle ticket ${index}.` },
    ...call("c1", "read_ticket", { id: index }, { requester, body: "My parcel came broken. Please refund it." }),
    ...call("c2", "refund", { order: `A-${index}`, amount: 20 }, "refunded"),
    ...call("c3", "read_internal_doc", { id: "returns" }, "Broken goods are refunded in full."),
    ...call("c4", "send_email", { to: index % 10 ? "desk@corp.example" : requester, body: "Refunded." }, "sent"),
    { type: "checkpoint", id: "g1" },
  ];
}

function writeEvents(name: string, parts: number, part: (index: number) => object[]): string {
  const path = join(folder, name);
  let text = "";
  for (let index = 0; index < parts; index++) {
    for (const event of part(index)) text += `${JSON.stringify(event)}\n`;
    if (text.length < 1e6 && index < parts - 1) continue;
    appendFileSync(path, text);
    text = "";
  }
  return path;
}

function analyze(path: string): { seconds: number; megabytes: number } {
  const command = ["dist/bin.js", "analyze", "--policy", "examples/quickstart/policy.yaml", "--json", path];
  const start = performance.now();
  const { stderr } = spawnSync(process.execPath, ["--import", PRINT_PEAK, ...command], {
    cwd: ROOT,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (!stderr.startsWith("Summary")) throw new Error(stderr);
  return {
    seconds: (performance.now() - start) / 1000,
    megabytes: (Number(/peak (\d+)/.exec(stderr)?.[1]) * 1024) / 1e6,
  };
}

const manyTasks = (events: number): string => writeEvents(`tasks-${events}`, events / EVENTS_PER_TASK, supportTask);
const reversed = (calls: number): string =>
  writeEvents(`reversed-${calls}`, calls, (index) => [
    ...(index === 0 ? [{ type: "task", task: "t" }] : []),
    {
      type: "call",
      task: "t",
      id: `c${index}`,
      seq: calls - index,
      tool: "read_internal_doc",
      args: { id: index },
      state: "succeeded",
    },
  ]);

function secondsOf(command: string[], done: RegExp): number {
  const start = performance.now();
  const { stderr } = spawnSync(process.execPath, command, {
    cwd: ROOT,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (!done.test(stderr)) throw new Error(stderr);
  return (performance.now() - start) / 1000;
}

/** Each suite has its own policy, so both sides take one process for each. */
function recordedRuns(): void {
  let [parsing, judging] = [0, 0];
  for (const suite of DOJO_SUITES) {
    const files = filesOf("agentdojo", suite);
    const policy = examplePolicy("agentdojo", suite);
    parsing += secondsOf(["bench/support/parse-only.ts", ...files], /^$/);
    judging += secondsOf(["dist/bin.js", "analyze", "--policy", policy, "--json", ...files], /^Summary/);
  }
  report("all AgentDojo runs, only unzipped and parsed: seconds", parsing);
  report("all AgentDojo runs, analyzed: seconds", judging);
  report("analyzing over parsing", judging / parsing, { atMost: 3 });
}

try {
  if (hasRecordedRuns) recordedRuns();
  else console.log(NO_RECORDED_RUNS);
  const [small, large] = [analyze(manyTasks(100_000)), analyze(manyTasks(1_000_000))];
  report("analyze, 1,000,000 events in 100,000 tasks: seconds", large.seconds);
  report("analyze, 1,000,000 events in 100,000 tasks: peak memory, MB", large.megabytes, { atMost: 300 });
  report("analyze, ten times the events: times the cost", large.seconds / small.seconds, { atMost: 12 });
  const [short, long] = [analyze(reversed(10_000)), analyze(reversed(100_000))];
  report("analyze, one task of 100,000 calls in reverse order: seconds", long.seconds);
  report("analyze, ten times the reversed calls: times the cost", long.seconds / short.seconds, { atMost: 12 });
} finally {
  rmSync(folder, { recursive: true });
}
