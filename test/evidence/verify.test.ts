import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createGuard, exportBundle, ledgerPublicKey, verifyBundle, verifyLedger } from "../../src/index.ts";
import { direct } from "../ledger/direct.ts";
import { eachDatabase } from "../support/stores.ts";
import { ARC_POLICY, payment, recordArc } from "./arc.ts";

eachDatabase(({ name, open, newDatabase }) => {
  async function recorded(wrap = (store) => store) {
    const location = await newDatabase();
    await (await recordArc(wrap(await open(location)))).close();
    return location;
  }
  const problems = async (location, options?) => (await verifyLedger(location, options)).problems.join("\n");

  /** Each change is made to the whole ledger, and undone. */
  async function eachFails(location, table, changes, options?) {
    await direct(location, `CREATE TABLE saved AS SELECT * FROM ${table}`);
    for (const [text, ...parameters] of changes) {
      await direct(location, text, ...parameters);
      expect((await verifyLedger(location, options)).whole, `${text} ${parameters}`).toBe(false);
      await direct(location, `DELETE FROM ${table}`);
      await direct(location, `INSERT INTO ${table} SELECT * FROM saved`);
    }
    await direct(location, "DROP TABLE saved");
    expect(await problems(location, options)).toBe("");
  }

  test("a ledger is whole, with its decisions derived again and its attested rules named", async () => {
    const location = await recorded();
    const [{ seq, hash }] = await direct(location, "SELECT seq, hash FROM records ORDER BY seq DESC LIMIT 1");
    expect(await verifyLedger(location)).toEqual({
      whole: true,
      problems: [],
      records: Number(seq),
      decisions: 9,
      attested: 8,
      attestedRules: ["rush"],
      heads: [{ tenant: "default", seq: Number(seq), hash }],
    });
  });

  test("changing, removing or reordering any one record fails", async () => {
    const location = await recorded();
    const { heads, records } = await verifyLedger(location);
    const swap = (column) =>
      `${column} = (SELECT ${column} FROM saved WHERE saved.seq = 2 * CAST($1 AS BIGINT) - 1 - records.seq)`;
    const changes = Array.from({ length: records }, (_, index) => [
      [`UPDATE records SET body = replace(body, '"at":1', '"at":2') WHERE seq = $1`, index + 1],
      ["DELETE FROM records WHERE seq = $1", index + 1],
      [
        `UPDATE records SET ${["body", "hash", "scope"].map(swap)} WHERE seq IN (CAST($1 AS BIGINT), CAST($1 AS BIGINT) - 1)`,
        Math.max(index + 1, 2),
      ],
    ]).flat();
    changes.push(["UPDATE records SET scope = 'other' WHERE seq = 2"], ["UPDATE records SET tenant = 'other'"]);
    await eachFails(location, "records", changes, { heads });
  });

  test("editing a counter, a label, a policy or the head fails", async () => {
    const location = await recorded();
    await eachFails(location, "state", [
      [`UPDATE state SET value = replace(value, '"90"', '"10"') WHERE scope = ''`],
      ["DELETE FROM state WHERE scope = 'arc' AND key = 'run:main'"],
      ["UPDATE state SET value = replace(value, 'rejected', 'approved') WHERE key LIKE '@approval:%'"],
      ["INSERT INTO state VALUES ('default', 'arc', 'vouched', 'true')"],
      ["INSERT INTO state VALUES ('default', 'unrecorded', 'task', '{}')"],
    ]);
    await eachFails(location, "policies", [
      ["UPDATE policies SET document = replace(document, '100', '900')"],
      ["DELETE FROM policies"],
    ]);
    await eachFails(location, "heads", [["UPDATE heads SET stamp = 'x'"], ["DELETE FROM heads"]]);
  });

  test("editing rows that still wait in the journal fails", async () => {
    const location = await newDatabase();
    const guard = createGuard({ policy: ARC_POLICY, store: await open(location) });
    const task = await guard.startTask({ agent: "clerk" });
    await Promise.all(Array.from({ length: 10 }, (_, index) => task.authorize(payment(5 + index))));
    await guard.close();
    await eachFails(location, "journal", [
      [`UPDATE journal SET entry = replace(entry, '"total":"9', '"total":"1')`],
      ["DELETE FROM journal"],
    ]);
  });

  test("lifting a suspension by deleting its row fails", async () => {
    const location = await newDatabase();
    await createGuard({ policy: ARC_POLICY, store: await open(location) }).suspend({
      target: "agent",
      name: "clerk",
      by: "admin",
    });
    await eachFails(location, "state", [["DELETE FROM state"]]);
  });

  test("a ledger put back to an older copy fails against a saved head, and only so", async () => {
    const location = await recorded();
    const old = await verifyLedger(location);
    const tables = ["records", "state", "journal", "heads"];
    for (const table of tables) await direct(location, `CREATE TABLE old_${table} AS SELECT * FROM ${table}`);
    const goOn = async (id) => createGuard({ policy: ARC_POLICY, store: await open(location) }).startTask({ id });
    await goOn("later");
    const { whole, heads } = await verifyLedger(location, { heads: old.heads });
    expect(whole).toBe(true);
    for (const table of tables) {
      await direct(location, `DELETE FROM ${table}`);
      await direct(location, `INSERT INTO ${table} SELECT * FROM old_${table}`);
    }
    expect(await problems(location)).toBe("");
    expect(await problems(location, { heads })).toMatch(/before the saved head/);
    await goOn("instead");
    expect(await problems(location, { heads })).toMatch(/differs from the saved head/);
    expect(await problems(location, { heads: [{ ...heads[0], tenant: "gone" }] })).toMatch(/"gone".*end at 0/);
  });

  test.each([
    [
      "a decision that the facts do not give",
      /records allow, but its facts give block/,
      (entry) => entry.fact?.id === "over" && { step: { ...entry.step, decision: "allow", codes: [], findings: [] } },
    ],
    [
      "a blocked call that ran",
      /authorized although CUMULATIVE/,
      (entry) => entry.fact?.id === "over" && { fact: { ...entry.fact, state: "authorized" } },
    ],
    [
      "an approval that no one gave",
      /was not open to it/,
      (entry) => entry.status === "approved" && { status: "rejected" },
    ],
  ])("a writer with the key cannot pass off %s", async (_, problem, forge) => {
    const location = await recorded((store) => ({
      ...store,
      transact: (tenant, work) =>
        store.transact(tenant, (tx) =>
          work({ ...tx, append: (task, at, entry) => tx.append(task, at, { ...entry, ...forge(entry) }) }),
        ),
    }));
    expect(await problems(location)).toMatch(problem);
    await expect(exportBundle(location, { task: "arc" })).rejects.toThrow(/not whole/);
  });

  test("a ledger in use verifies, monitored calls and all, and decisions go on meanwhile", async () => {
    const location = await newDatabase();
    const guard = createGuard({ policy: ARC_POLICY, store: await open(location), mode: "monitor" });
    const task = await guard.startTask({ agent: "clerk" });
    await Promise.all(Array.from({ length: 600 }, (_, index) => task.authorize(payment(index))));
    let isBusy = true;
    let paid = 0;
    const load = (async () => {
      while (isBusy) await task.call(payment(1), () => paid++);
    })();
    const result = await verifyLedger(location).finally(() => (isBusy = false));
    expect(paid).toBeGreaterThan(0);
    await load;
    expect(result.problems).toEqual([]);
    expect(result.decisions).toBeGreaterThanOrEqual(600);
  });

  test("a stored policy keeps the order of its globs", async () => {
    const location = await newDatabase();
    const tools = { "z*": { effect: "read" }, "*": { effect: "pay", amounts: ["amount"] } };
    const task = await createGuard({ policy: { version: 1, tools }, store: await open(location) }).startTask();
    expect((await task.authorize({ tool: "zip", args: { amount: 5 } })).answer.effect).toBe("read");
    const [{ document }] = await direct(location, "SELECT document FROM policies");
    expect(Object.keys(JSON.parse(document).tools)).toEqual(["z*", "*"]);
    expect(await problems(location)).toBe("");
  });

  test("a bundle verifies alone, and fails once any one record is changed, removed or moved", async () => {
    const location = await recorded();
    const key = await ledgerPublicKey(location);
    const bundle = JSON.parse(JSON.stringify(await exportBundle(location, { task: "arc" })));
    expect(await verifyBundle(bundle, key)).toMatchObject({ whole: true, decisions: 8 });
    expect(new Set(bundle.records.map(({ task }) => task))).toEqual(new Set(["arc"]));
    expect(Object.values(bundle.approvals)).toEqual(["used", "rejected"]);
    const { records } = bundle;
    const forged = records.flatMap((record, index) => [
      { records: records.with(index, { ...record, at: record.at + 1 }) },
      { records: records.toSpliced(index, 1) },
      { records: records.with(index, records.at(index - 1)).with(index - 1, record) },
    ]);
    for (const change of [
      ...forged,
      { state: {} },
      { policies: {} },
      { note: "added" },
      { signature: `${bundle.signature}x` },
    ]) {
      expect((await verifyBundle({ ...bundle, ...change }, key)).whole).toBe(false);
    }
    const other = await newDatabase();
    await open(other, { key: "k".repeat(32) });
    expect((await verifyBundle(bundle, await ledgerPublicKey(other, { key: "k".repeat(32) }))).whole).toBe(false);
  });

  test.runIf(name === "sqlite")("damage to any page in use is reported, never thrown", async () => {
    const location = await recorded();
    // A free page holds nothing, so nothing is lost with it.
    const pages = await direct(location, "SELECT pgoffset AS start, pgsize AS size FROM dbstat");
    const bytes = readFileSync(location);
    expect(pages.length).toBeGreaterThan(15);
    for (const { start, size } of pages) {
      writeFileSync(location, Buffer.from(bytes).fill(0x55, start, start + size));
      expect((await verifyLedger(location)).whole, `page at ${start}`).toBe(false);
    }
  });
});
