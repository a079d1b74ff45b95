import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  createGuard,
  exportBundle,
  ledgerPublicKey,
  pruneLedger,
  verifyBundle,
  verifyLedger,
} from "../../src/index.ts";
import { direct } from "../ledger/direct.ts";
import { eachDatabase } from "../support/stores.ts";
import { ARC_POLICY, arm, mail, payment, recordArc } from "./arc.ts";

const START = Date.parse("2027-01-04T10:00:00Z");

eachDatabase(({ open, newDatabase }) => {
  test("old tasks go, and their spending, the saved heads and the later evidence still hold", async () => {
    const location = await newDatabase();
    let now = START;
    const guard = await recordArc(await open(location), { now: () => now });
    const { heads, records } = await verifyLedger(location);
    now += 1000;
    const task = await guard.startTask({ id: "new", agent: "clerk" });

    const dropped = { tasks: 2, records, kept: 0 };
    expect(await pruneLedger(location, { before: now, dryRun: true })).toEqual(dropped);
    expect(await pruneLedger(location, { before: now, tenant: "other" })).toEqual({ tasks: 0, records: 0, kept: 0 });
    expect(await pruneLedger(location, { before: now })).toEqual(dropped);
    const everything = JSON.stringify([
      await direct(location, "SELECT * FROM records"),
      await direct(location, "SELECT * FROM state"),
    ]);
    expect(everything).not.toMatch(/outside\.example|earlier/);
    expect(await guard.backend.task("default", "arc")).toBeUndefined();

    expect((await task.authorize(payment(11))).answer.codes).toEqual(["CUMULATIVE_LIMIT_EXCEEDED"]);
    expect(await verifyLedger(location, { heads })).toMatchObject({ problems: [], decisions: 1 });
    expect(
      (await verifyBundle(await exportBundle(location, { task: "new" }), await ledgerPublicKey(location))).problems,
    ).toEqual([]);

    await direct(location, `UPDATE records SET body = replace(body, '"from":1', '"from":2')`);
    expect((await verifyLedger(location)).whole).toBe(false);
    await expect(pruneLedger(location, { before: now + 1 })).rejects.toThrow(/would hide/);
  });

  test("a task with an open reservation, a pending approval or a suspension stays", async () => {
    const location = await newDatabase();
    const guard = createGuard({ policy: ARC_POLICY, store: await open(location), now: () => START });
    const [reserved, asking] = await Promise.all(
      ["reserved", "asking", "suspended", "idle"].map((id) => guard.startTask({ id })),
    );
    await reserved.authorize(payment(5));
    await arm(asking);
    await asking.authorize(mail("a@outside.example"));
    await guard.suspend({ target: "task", name: "suspended", by: "admin" });
    expect(await pruneLedger(location, { before: START + 1 })).toEqual({ tasks: 1, records: 1, kept: 3 });
    expect((await verifyLedger(location)).problems).toEqual([]);
  });

  test("the ledger stays whole however its tasks interleave and whenever it is pruned", async () => {
    const location = await newDatabase();
    let now = START;
    const guard = createGuard({ policy: ARC_POLICY, store: await open(location), now: () => now });
    let dropped = 0;
    const steps = fc.array(fc.tuple(fc.nat(7), fc.nat(3), fc.boolean()), { minLength: 4, maxLength: 12 });
    const property = fc.asyncProperty(steps, fc.nat(6), async (payments, age) => {
      for (const [id, amount, isLost] of payments) {
        now++;
        const leave = await (await guard.startTask({ id: `t${id}`, agent: "clerk" })).authorize(payment(amount));
        if (leave.allowed) await (isLost && id === 0 ? leave.lost() : leave.succeed("paid"));
      }
      dropped += (await pruneLedger(location, { before: now - age })).tasks;
      expect((await verifyLedger(location)).problems).toEqual([]);
    });
    await fc.assert(property, { seed: 4, numRuns: 12, endOnFailure: true });
    expect(dropped).toBeGreaterThan(10);
  });
});
