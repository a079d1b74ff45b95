import { createContext, Script } from "node:vm";
import * as fc from "fast-check";
import { ChainbrakeError } from "../../src/errors.ts";

/** A long run: CHAINBRAKE_FUZZ_FACTOR=20 CHAINBRAKE_FUZZ_SEED=7 vitest run test/reliability/fuzz --testTimeout=0 */
const FACTOR = Number(process.env.CHAINBRAKE_FUZZ_FACTOR ?? 1);
const SEED = Number(process.env.CHAINBRAKE_FUZZ_SEED ?? 1);
/** Far beyond any input here, even on a busy machine. */
const HANG_MS = 20_000;

const [script, context] = [new Script("run()"), createContext()];

/** A script's time-out also ends a loop or a regular expression, which a test's cannot. */
function unlessHung(run: () => unknown): void {
  script.runInContext(Object.assign(context, { run }), { timeout: HANG_MS });
}

export const fuzz = async <T>(inputs: fc.Arbitrary<T>, runs: number, check: (input: T) => unknown) =>
  await fc.assert(
    fc.property(inputs, (input) => unlessHung(() => check(input))),
    { seed: SEED, numRuns: runs * FACTOR, includeErrorInReport: true },
  );

/** The result, or undefined after an error written for the user that starts with `place`. Any other error is thrown. */
export function unlessRefused<T>(work: () => T, place = ""): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof ChainbrakeError && error.message.startsWith(place)) return undefined;
    throw error;
  }
}

const WORDS = [
  "",
  " ",
  "main",
  "c1",
  "__proto__",
  "constructor",
  "toString",
  "*",
  "[z-a]",
  "{",
  "\0",
  "\ud800",
  "1e999",
];
const AWKWARD = [
  ...WORDS,
  ...[null, true, 0, -1, 0.5, 1e308, 2 ** 53, [], {}, [[]], [null], [{}]],
  // Neither can be turned into text or a number.
  { toString: null, valueOf: null },
  [{ toString: null }],
  JSON.parse('{"__proto__": {"role": "user"}}'),
];

type Tree = Record<string, unknown>;

function slotsOf(value: unknown): [Tree, string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[value as Tree, key] as [Tree, string], ...slotsOf(inner)]);
}

const change = fc.record({
  kind: fc.constantFrom("replace", "replace", "replace", "remove", "copy", "rename"),
  at: fc.noBias(fc.nat()),
  from: fc.noBias(fc.nat()),
  value: fc.oneof({ arbitrary: fc.constantFrom(...AWKWARD), weight: 4 }, fc.jsonValue({ maxDepth: 2 })),
  key: fc.constantFrom(...WORDS),
});

/** The sample with a few of its values replaced, removed, copied elsewhere or renamed. */
export const damaged = <T extends object>(sample: T): fc.Arbitrary<T> =>
  fc.array(change, { minLength: 1, maxLength: 3 }).map((changes) => {
    const copy = JSON.parse(JSON.stringify(sample));
    for (const { kind, at, from, value, key } of changes) {
      const slots = slotsOf(copy);
      const [[holder, name] = [{}, ""], [source, field] = [{}, ""]] = [at, from].map((n) => slots[n % slots.length]);
      if (kind === "rename" && !Array.isArray(holder))
        Object.defineProperty(holder, key, {
          value: holder[name],
          enumerable: true,
          configurable: true,
          writable: true,
        });
      if (kind === "rename" || kind === "remove") delete holder[name];
      else holder[name] = structuredClone(kind === "copy" ? source[field] : value);
    }
    return copy;
  });

export const textOf = (pieces: readonly string[], maxLength = 12): fc.Arbitrary<string> =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: "max" });

/** The text with stretches cut out, or replaced by pieces. */
export const garbled = (text: string, pieces: readonly string[]): fc.Arbitrary<string> =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(6), textOf(pieces, 2)), { minLength: 1, maxLength: 3 })
    .map((edits) => edits.reduce((now, [at, cut, put]) => now.slice(0, at) + put + now.slice(at + cut), text));

/** A few pieces repeated to a great length, which is what makes a parser backtrack or recurse. */
export const pumped = (pieces: readonly string[], length: number): fc.Arbitrary<string> =>
  fc
    .tuple(textOf(pieces, 3), textOf(pieces, 3), textOf(pieces, 2))
    .map(([start, middle, end]) => start.padEnd(length, middle) + end);
