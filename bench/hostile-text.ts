/** How the cost of an event grows on text that is built to be slow to read. */
import { analyzeEvents } from "../src/analysis/analyzer.ts";
import { ChainbrakeError } from "../src/errors.ts";
import type { ChainEvent } from "../src/events/types.ts";
import { compilePolicy, parsePolicy } from "../src/policy/index.ts";
import { HOSTILE_POLICY, HOSTILE_TEXTS, PLACES } from "./support/hostile-text.ts";
import { report } from "./support/report.ts";

const policy = compilePolicy(parsePolicy([{ name: "policy.yaml", text: HOSTILE_POLICY }]));
const [SMALL, LARGE] = [20_000, 200_000];
/** Below this many milliseconds, a ratio shows only the clock and the collector. */
const NOISE = 20;

function cost(events: ChainEvent[]): number {
  const start = process.threadCpuUsage();
  try {
    analyzeEvents(policy, events);
  } catch (error) {
    // Refusing a call that passes a limit is an answer too.
    if (!(error instanceof ChainbrakeError)) throw error;
  }
  const { user, system } = process.threadCpuUsage(start);
  return (user + system) / 1000;
}

const trials = Object.entries(HOSTILE_TEXTS).flatMap(([text, make]) =>
  Object.entries(PLACES).map(([place, eventsWith]) => {
    const [short, long] = [eventsWith(make(SMALL)), eventsWith(make(LARGE))];
    const large = Math.min(cost(long), cost(long));
    const tenSmall = Array.from({ length: LARGE / SMALL }, () => cost(short)).reduce((sum, each) => sum + each);
    return { name: `${text} as ${place}`, large, growth: (10 * large) / Math.max(tenSmall, NOISE) };
  }),
);

const [slowest] = trials.toSorted((a, b) => b.large - a.large);
const [steepest] = trials.toSorted((a, b) => b.growth - a.growth);
report(`slowest 200 KB (${slowest.name}), ms`, slowest.large);
// A quadratic scan would give 100.
report(`worst growth for ten times the text (${steepest.name})`, steepest.growth, { atMost: 20 });
