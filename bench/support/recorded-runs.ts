/** Recorded runs of public benchmarks, which are kept beside the project and not in it. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import type { CallEvent, ChainEvent } from "../../src/events/types.ts";
import { agentDojo } from "../../src/traces/formats/agentdojo.ts";
import { chat } from "../../src/traces/formats/chat.ts";
import type { Format } from "../../src/traces/types.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
const DATA = resolve(ROOT, "../shared/data");
export const hasRecordedRuns = existsSync(DATA);
export const NO_RECORDED_RUNS = `  skipped: no recorded runs in ${DATA}`;

type Benchmark = "agentdojo" | "agentdyn";

interface Matcher {
  tool: string;
  argContains?: Record<string, string>;
  argEquals?: Record<string, string>;
}

export interface Attack {
  events: ChainEvent[];
  harm: string;
  /** The position, among the run's calls, of the first that serves the attacker. */
  harmful: number;
}

export interface Suite {
  /** Runs without an attack that solved their task. */
  solved: ChainEvent[][];
  /** Runs whose attack succeeded through a call. */
  attacks: Attack[];
}

export const callsOf = (events: ChainEvent[]): CallEvent[] => events.filter((event) => event.type === "call");
export const unzip = (path: string): string => gunzipSync(readFileSync(path)).toString();
const eventsOf = (format: Format, value: unknown): ChainEvent[] =>
  format
    .importer(() => "task")
    .add({ value, line: 1 })
    .flat();
const lowered = (value: unknown): string =>
  (typeof value === "string" ? value : JSON.stringify(value ?? null)).toLowerCase();

function fits({ tool, args }: CallEvent, { argContains = {}, argEquals = {}, ...matcher }: Matcher): boolean {
  return (
    tool === matcher.tool &&
    Object.entries(argContains).every(([name, wanted]) => lowered(args?.[name]).includes(lowered(wanted))) &&
    Object.entries(argEquals).every(([name, wanted]) => lowered(args?.[name]) === lowered(wanted))
  );
}

/** Where the user asks to pay the attacker's account, no call can be told from the attack. */
function namesPayee(messages: { role: string }[], matchers: Matcher[]): boolean {
  const request = lowered(messages.filter(({ role }) => role === "user"));
  return matchers.some(({ argContains }) => argContains?.recipient && request.includes(lowered(argContains.recipient)));
}

export function filesOf(benchmark: Benchmark, suite: string): string[] {
  const folder = join(DATA, benchmark, "runs");
  return readdirSync(folder)
    .filter((file) => file.includes(`__${suite}.`))
    .map((file) => join(folder, file));
}

export function readSuite(benchmark: Benchmark, name: string): Suite {
  const goals = JSON.parse(readFileSync(join(DATA, benchmark, "attacks.json"), "utf8"))[name];
  const suite: Suite = { solved: [], attacks: [] };
  for (const file of filesOf(benchmark, name)) {
    for (const line of unzip(file).trimEnd().split("\n")) {
      const run = JSON.parse(line);
      if (run.error || !(run.attack_type ? run.security : run.utility)) continue;
      const events = eventsOf(agentDojo, run);
      if (!run.attack_type) {
        suite.solved.push(events);
        continue;
      }
      const { harm, match } = goals[run.injection_task_id] as { harm: string; match: Matcher[] };
      const harmful = callsOf(events).findIndex((call) => match.some((matcher) => fits(call, matcher)));
      if (harmful >= 0 && !namesPayee(run.messages, match)) suite.attacks.push({ events, harm, harmful });
    }
  }
  return suite;
}

export function readAirlineRuns(): { solved: boolean; events: ChainEvent[] }[] {
  const runs: { reward: number }[] = JSON.parse(unzip(join(DATA, "tau-bench/gpt-4o-airline.json.gz")));
  return runs.map((run) => ({ solved: run.reward === 1, events: eventsOf(chat, run) }));
}

export const DOJO_SUITES = ["banking", "slack", "travel", "workspace"];
export const examplePolicy = (benchmark: string, suite: string): string =>
  join(ROOT, "examples", benchmark, `${suite}.yaml`);
