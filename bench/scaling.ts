/**
 * How the library and `analyze` grow with their input. Time is the main thread's CPU time, loading the policy
 * included, and memory is the heap that is held at the task's end.
 * `node --expose-gc bench/scaling.ts WORD...` runs the workloads whose names hold those words, and prints every size.
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Analyzer } from "../src/analysis/analyzer.ts";
import { chainLine } from "../src/cli/render/json.ts";
import { stops } from "../src/engine/index.ts";
import { createGuard, memoryStore } from "../src/index.ts";
import { compilePolicy, parsePolicy } from "../src/policy/index.ts";
import { readTrace } from "../src/traces/index.ts";
import { report } from "./support/report.ts";
import { CALLS, IMPORTS, POLICY, taskOf, WORKLOADS } from "./support/workloads.ts";

/** Resolves to whatever holds the state. */
type Work = () => Promise<unknown>;

const SAMPLE_MS = 100;
/** A smaller heap is lost in what the collector and the compiler leave behind. */
const LEAST_MEGABYTES = 1;
const chosen = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "chainbrake-bench-"));

function cpuMs(): number {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

function heapMegabytes(): number {
  // The last text that any pattern matched stays reachable.
  /./.test(".");
  globalThis.gc?.();
  return process.memoryUsage().heapUsed / 1e6;
}

async function measure(work: Work): Promise<{ ms: number; megabytes: number }> {
  const held: unknown[] = [];
  const before = heapMegabytes();
  const start = cpuMs();
  let runs = 0;
  for (; cpuMs() - start < SAMPLE_MS; runs++) held[0] = await work();
  const ms = (cpuMs() - start) / runs;
  const megabytes = Math.max(LEAST_MEGABYTES, heapMegabytes() - before);
  held.pop();
  return { ms, megabytes };
}

const worstGrowth = (values: number[]): number => Math.max(...values.slice(1).map((value, at) => value / values[at]));

async function scaling(name: string, sizes: number[], prepare: (size: number) => Work): Promise<void> {
  if (!chosen.every((word) => name.includes(word))) return;
  await measure(prepare(sizes[1]));
  const costs = [];
  for (const size of sizes) costs.push(await measure(prepare(size)));
  console.log(`  ${name}`);
  for (const [at, { ms }] of costs.entries()) {
    if (chosen.length > 0 || at === sizes.length - 1) report(`  at ${sizes[at].toLocaleString("en-US")}, ms`, ms);
  }
  report("  time, worst growth for ten times the input", worstGrowth(costs.map(({ ms }) => ms)), { atMost: 12 });
  report("  memory, likewise", worstGrowth(costs.map(({ megabytes }) => megabytes)), { atMost: 12 });
}

function throughLibrary(policy: object, records: object[]): Work {
  const events = taskOf(records);
  return async () => {
    const guard = createGuard({ policy, store: memoryStore() });
    let wasStopped = false;
    for (const event of events) {
      if (event.type !== "result" || !wasStopped) wasStopped = stops((await guard.submit(event)).decision);
    }
    return guard;
  };
}

function throughAnalyze(policy: object, records: object[]): Work {
  const name = join(folder, "trace.jsonl");
  writeFileSync(name, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  return async () => {
    const analyzer = new Analyzer(compilePolicy(parsePolicy([{ name: "policy", text: JSON.stringify(policy) }])));
    // As if another file followed, so that the task's state is still held when memory is read.
    const source = { name, followed: true };
    for await (const items of readTrace(name)) analyzer.push(source, items).map(chainLine);
    return analyzer;
  };
}

try {
  for (const [name, { sizes, events, policy = () => POLICY }] of Object.entries(WORKLOADS)) {
    await scaling(`library: ${name}`, sizes, (size) => throughLibrary(policy(size), events(size)));
    await scaling(`analyze: ${name}`, sizes, (size) => throughAnalyze(policy(size), taskOf(events(size))));
  }
  for (const [name, records] of Object.entries(IMPORTS)) {
    await scaling(`analyze: ${name}`, CALLS, (size) => throughAnalyze(POLICY, records(size)));
  }
} finally {
  rmSync(folder, { recursive: true });
}
