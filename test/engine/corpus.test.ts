import * as fc from "fast-check";
import { expect, test } from "vitest";
import { judge } from "../../src/engine/index.ts";
import { plainDigester } from "../../src/facts/plain-digester.ts";
import { call, DESK, policyOf, ran, task } from "../support/chain.ts";

const policy = policyOf(DESK);
const words = (page, from, count) => Array.from({ length: count }, (_, at) => `p${page}w${from + at}`).join(" ");

/** A task that has read pages of these lengths. `write` stores a sentence, and says what its decision read. */
function afterReading(lengths) {
  const rows = new Map();
  let read = [];
  const table = {
    get(key) {
      read.push(rows.get(key));
      return rows.get(key);
    },
    set: (key, row) => rows.set(key, row),
    delete: (key) => rows.delete(key),
  };
  const state = { policy, task: table, tenant: new Map() };
  const pages = lengths.map((length, page) => ran("ticket", {}, words(page, 0, length)));
  for (const event of [task(""), ...pages]) judge(state, plainDigester, event);
  return (text) => {
    read = [];
    const { step } = judge(state, plainDigester, call("note", { text }, { state: "denied" }));
    const page = pages.findIndex(({ id }) => id === step.findings[0]?.causes[0].step);
    return { page, rows: read.length, characters: JSON.stringify(read).length };
  };
}

test("a sentence is traced to its page, wherever that is kept, and a changed one to none", async () => {
  const length = fc.oneof({ arbitrary: fc.integer({ min: 30, max: 60 }), weight: 30 }, fc.constantFrom(4000, 14_000));
  const picks = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.integer({ min: 6, max: 29 })), { minLength: 10 });
  await fc.assert(
    fc.property(fc.array(length, { minLength: 1, maxLength: 200, size: "max" }), picks, (lengths, chosen) => {
      const write = afterReading(lengths);
      for (const [which, where, count] of chosen) {
        const page = which % lengths.length;
        const sentence = words(page, where % (lengths[page] - count + 1), count);
        expect(write(sentence).page).toBe(page);
        expect(write(`${sentence} more`).page).toBe(-1);
      }
    }),
    { seed: 3, numRuns: 15 },
  );
});

test.each([
  ["short", 40, 128],
  ["long", 4000, 8],
])("a search reads no more rows after twelve times as many %s texts", (_, length, count) => {
  const [early, late] = [count, count * 12].map((pages) => afterReading(Array(pages).fill(length)));
  for (const sentence of [words(0, 5, 10), "Nobody has written this sentence before today"]) {
    expect(late(sentence).rows).toBeLessThanOrEqual(early(sentence).rows);
  }
  expect(late("Nobody has written this sentence before today").characters).toBeLessThan(40_000);
});
