import * as fc from "fast-check";
import { expect, test } from "vitest";
import { eachDatabase, eachStore } from "../support/stores.ts";
import { direct } from "./direct.ts";

const END = { kind: "end" } as const;
const count = (table, key = "n") => {
  const next = (table.get(key) ?? 0) + 1;
  table.set(key, next);
  return next;
};

eachStore(({ open }) => {
  test("keeps rows apart by tenant and task", async () => {
    const store = await open();
    await store.transact("a", (tx) => {
      tx.task("t").set("k", { of: "task" });
      tx.task("").set("k", "unnamed");
      tx.tenant.set("k", ["shared"]);
    });
    const read = (tx) => [tx.task("t").get("k"), tx.task("").get("k"), tx.task("u").get("k"), tx.tenant.get("k")];
    expect(await store.transact("a", read)).toEqual([{ of: "task" }, "unnamed", undefined, ["shared"]]);
    expect(await store.transact("b", read)).toEqual([undefined, undefined, undefined, undefined]);
  });

  test("runs simultaneous transactions one after another", async () => {
    const store = await open();
    const seen = await Promise.all(
      Array.from({ length: 600 }, (_, i) => store.transact(`t${i % 2}`, (tx) => count(tx.tenant))),
    );
    expect(seen).toEqual(Array.from({ length: 600 }, (_, i) => Math.floor(i / 2) + 1));
  });

  test("keeps nothing of a transaction that throws, and all of its neighbours", async () => {
    const store = await open();
    const work = (fails) => (tx) => {
      tx.append("t", 1, END);
      const n = count(tx.task("t"));
      if (fails) throw new Error("no");
      return n;
    };
    const results = await Promise.allSettled([false, true, false].map((fails) => store.transact("a", work(fails))));
    expect(results.map((result) => result.value ?? result.reason.message)).toEqual([1, "no", 2]);
    expect((await store.records({ tenant: "a" })).map(({ seq }) => seq)).toEqual([1, 2]);
  });

  test("lists shared rows by prefix, in pages, both ways", async () => {
    const store = await open();
    await store.transact("a", (tx) => {
      for (const key of ["@p:3", "@p:1", "@p:2", "@p:gone", "@q:1", "@p"]) tx.tenant.set(key, key);
      tx.task("t").set("@p:task", 1);
    });
    await store.transact("a", (tx) => tx.tenant.delete("@p:gone"));
    await store.transact("b", (tx) => tx.tenant.set("@p:4", "@p:4"));
    const keys = async (query) => (await store.rows({ prefix: "@p:", ...query })).map(({ key }) => key);
    expect(await keys({})).toEqual(["@p:1", "@p:2", "@p:3", "@p:4"]);
    expect(await keys({ tenant: "a", after: "@p:1", limit: 1 })).toEqual(["@p:2"]);
    expect(await keys({ tenant: "a", after: "@p:3", descending: true })).toEqual(["@p:2", "@p:1"]);
    expect(await store.rows({ tenant: "b", prefix: "" })).toEqual([{ tenant: "b", key: "@p:4", row: "@p:4" }]);
  });

  test("lists records by task, in pages, both ways", async () => {
    const store = await open();
    for (const task of ["x", "y", "", "x"]) await store.transact("a", (tx) => tx.append(task, 5, END));
    const seqs = async (query) => (await store.records({ tenant: "a", ...query })).map(({ seq }) => seq);
    expect(await store.records({ tenant: "a", limit: 1 })).toEqual([
      { tenant: "a", seq: 1, task: "x", at: 5, entry: END },
    ]);
    expect(await seqs({ task: "x" })).toEqual([1, 4]);
    expect(await seqs({ task: "" })).toEqual([3]);
    expect(await seqs({ after: 2 })).toEqual([3, 4]);
    expect(await seqs({ after: 4, descending: true, limit: 2 })).toEqual([3, 2]);
    expect(await seqs({ tenant: "b" })).toEqual([]);
  });

  test("keeps policies by hash", async () => {
    const store = await open();
    await Promise.all([
      store.savePolicy("h", "{}"),
      store.savePolicy("h", "{}"),
      store.transact("a", (tx) => count(tx.tenant)),
    ]);
    expect([await store.policy("h"), await store.policy("other")]).toEqual(["{}", undefined]);
  });
});

eachDatabase(({ open, newDatabase }) => {
  test("any string is a name of its own, and comes back unchanged", async () => {
    const long = "\u{1F600}\u4e00".repeat(3000);
    const names = [
      "\0",
      "\x010000",
      "\ud800",
      "\ud801",
      "\ufffd",
      "a\0b",
      "a",
      "'; --",
      "\\",
      "?",
      "\x01#",
      `${long}a`,
      `${long}b`,
    ];
    const location = await newDatabase();
    const [writer, reader] = [await open(location), await open(location)];
    const tenant = "o'\\\0\udc00";
    await writer.transact(tenant, (tx) => {
      for (const name of names) {
        tx.task(name).set(name, [name]);
        tx.tenant.set(`@${name}`, name);
        tx.append(name, 1, END);
      }
    });
    expect(await reader.transact(tenant, (tx) => names.map((name) => tx.task(name).get(name)[0]))).toEqual(names);
    const rows = await reader.rows({ prefix: "@" });
    expect(new Set(rows)).toEqual(new Set(names.map((name) => ({ tenant, key: `@${name}`, row: name }))));
    for (const task of names) expect(await reader.records({ tenant, task })).toMatchObject([{ task }]);
    await expect(writer.transact(long, () => {})).rejects.toMatchObject({ code: "TOO_LARGE" });
  });

  test("two connections behave as one map", async () => {
    const location = await newDatabase();
    const stores = [await open(location), await open(location)];
    const model = new Map();
    await stores[0].transact("a", (tx) => {
      for (let i = 0; i < 100; i++) for (const table of [tx.tenant, model]) table.set(`k${i}`, (i * 7) % 100);
    });
    // Each step follows a pointer, so what it must fetch depends on what it has fetched.
    const step =
      ([from, action]) =>
      (table) => {
        const target = `k${table.get(`k${table.get(`k${from}`) ?? 0}`) ?? 1}`;
        const before = table.get(target);
        if (action === 0) table.delete(target);
        if (action === 1) table.set(target, from);
        return before;
      };
    const batches = fc.tuple(fc.nat(1), fc.array(fc.tuple(fc.nat(120), fc.nat(2)), { maxLength: 20 }));
    await fc.assert(
      fc.asyncProperty(batches, async ([which, steps]) => {
        const seen = await Promise.all(steps.map((each) => stores[which].transact("a", (tx) => step(each)(tx.tenant))));
        expect(seen).toEqual(steps.map((each) => step(each)(model)));
      }),
      { seed: 4, numRuns: 80, endOnFailure: true },
    );
  });

  test("a batch in which each transaction waits on the last is run a linear number of times", async () => {
    const location = await newDatabase();
    await (await open(location)).transact("a", (tx) => {
      for (let i = 0; i < 400; i++) tx.tenant.set(`k${i}`, i + 1);
    });
    const store = await open(location);
    let runs = 0;
    const advance = (tx) => {
      runs++;
      const next = tx.tenant.get(`k${tx.tenant.get("at") ?? 0}`);
      if (next === undefined) throw new Error("missing");
      tx.tenant.set("at", next);
      return next;
    };
    const seen = await Promise.all(Array.from({ length: 200 }, () => store.transact("a", advance)));
    expect(seen.at(-1)).toBe(200);
    expect(runs).toBeLessThan(200 * 10);
  });

  test("rows written under load are seen by every reader, before and after they are folded", async () => {
    const location = await newDatabase();
    const [writer, other] = [await open(location), await open(location)];
    const burst = (work) => Promise.all(Array.from({ length: 16 }, () => writer.transact("a", work)));
    const journal = async () => (await direct(location, "SELECT place FROM journal")).length;
    await burst((tx) => tx.tenant.set("@gone", 1));
    await burst((tx) => [count(tx.tenant, "@n"), tx.tenant.delete("@gone")]);
    expect(await journal()).toBe(1);
    expect(await other.rows({ prefix: "@" })).toEqual([{ tenant: "a", key: "@n", row: 16 }]);
    await burst((tx) => count(tx.tenant, "@n"));
    expect(await other.transact("a", (tx) => count(tx.tenant, "@n"))).toBe(33);
    // Past the bounds of both the journal and the cache.
    for (let round = 0; round < 40; round++) {
      await burst((tx) => tx.task("t").set(`big${count(tx.tenant, "@n")}`, "x".repeat(64_000)));
      expect(await journal()).toBeLessThan(12);
    }
    const check = (tx) => [tx.tenant.get("@n"), tx.task("t").get("big34").length, tx.task("t").get("big673").length];
    for (const store of [writer, other]) expect(await store.transact("a", check)).toEqual([673, 64_000, 64_000]);
  });

  test("transactions that keep arriving share one commit", async () => {
    const store = await open();
    let isAnswered = false;
    const first = [1, 2].map(() => store.transact("a", () => {}).then(() => (isAnswered = true)));
    await new Promise(setImmediate);
    expect(await store.transact("a", () => isAnswered)).toBe(false);
    await Promise.all(first);
  });

  test("closing finishes what was submitted and refuses the rest", async () => {
    const store = await open();
    const pending = store.transact("a", (tx) => count(tx.tenant));
    await store.close();
    expect(await pending).toBe(1);
    await expect(store.transact("a", () => {})).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
  });
});
