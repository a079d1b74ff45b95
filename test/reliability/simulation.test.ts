import { join } from "node:path";
import { expect, test } from "vitest";
import type { Entry, Store, Transaction } from "../../src/ledger/types.ts";
import { tempFolder } from "../support/cli.ts";
import { simulate } from "./simulation/index.ts";

const HAPPENINGS = [
  "allow",
  "require_approval",
  "block",
  "approvals used",
  "repeated answers",
  "answers lost after the commit",
  "results lost",
  "reconciled",
  "crashes",
  "jumps back",
  "jumps ahead",
];

test.each([
  ["memory", 1],
  ["memory", 2],
  ["memory", 3],
  ["sqlite", 4],
])("the invariants hold on %s with seed %i", async (store, seed) => {
  const db = store === "sqlite" ? join(tempFolder(), "ledger.db") : undefined;
  const { violations, counts } = await simulate({ seed, rounds: 200, db });
  expect(violations).toEqual([]);
  expect(Object.keys(counts)).toEqual(expect.arrayContaining(HAPPENINGS));
});

test("a seed gives the same run again in memory", async () => {
  expect(await simulate({ seed: 5, rounds: 100 })).toEqual(await simulate({ seed: 5, rounds: 100 }));
});

/** A store that ignores some writes of rows, or changes or drops some records. */
function faulty(ignores: (key: string, row: unknown) => boolean, change = (entry: Entry): Entry | false => entry) {
  const table = (rows: Transaction["tenant"]): Transaction["tenant"] => ({
    get: (key) => rows.get(key),
    set: (key, row) => ignores(key, row) || rows.set(key, row),
    delete: (key) => ignores(key, undefined) || rows.delete(key),
  });
  const over = (real: Transaction): Transaction => ({
    tenant: table(real.tenant),
    task: (id) => table(real.task(id)),
    append(task, at, entry) {
      const changed = change(entry);
      if (changed) real.append(task, at, changed);
    },
  });
  return (store: Store): Store => ({
    ...store,
    transact: (tenant, work) => store.transact(tenant, (real) => work(over(real))),
  });
}

const never = () => false;
const isBlock = (entry: Entry) => entry.kind === "event" && entry.step?.decision === "block";

test.each([
  ["a window that is not kept", faulty((key) => key.includes("hourly")), "limit passed"],
  ["a task's total that is not kept", faulty((key) => key.includes("payments")), "limit passed"],
  [
    "an approval that is not used up",
    faulty((key, row) => (row ? (row as { status?: string }).status === "used" : key.startsWith("@asked:"))),
    "approval misused",
  ],
  ["blocks that are not recorded", faulty(never, (entry) => !isBlock(entry) && entry), "decision lost"],
  ["calls under way that are not listed", faulty((key) => key.startsWith("@open:")), "effect lost"],
  [
    "results that are not recorded",
    faulty(never, (entry) => !(entry.kind === "event" && entry.fact.type === "result") && entry),
    "not derivable",
  ],
])("it catches %s", async (_bug, tamper, violation) => {
  const { violations } = await simulate({ seed: 1, rounds: 200, tamper });
  expect(violations).toContainEqual(expect.stringContaining(violation));
});
