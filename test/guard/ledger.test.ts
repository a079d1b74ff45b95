import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decide, fold } from "../../src/engine/index.ts";
import { memoryStore, NoEffectError } from "../../src/index.ts";
import { compilePolicy } from "../../src/policy/index.ts";
import { eachDatabase, eachStore } from "../support/stores.ts";
import { approvalOf, codesOf, FINANCE, POLICY, setUp, stopOf, withRules } from "./support.ts";

const REFUND = { id: "c1", tool: "refund", args: { amount: 60 } };
const SUSPENDING = {
  ...POLICY,
  limits: [{ id: "refunds", tools: ["refund"], sum: "amount", max: 100, suspend: "agent" }],
};
const BLOCKING_GATE = withRules({
  ruleId: "closed",
  interceptionPoint: "policy_gate",
  when: { expression: true },
  then: { decision: "block" },
});

eachStore(({ open }) => {
  const start = async (options = {}) => setUp({ store: await open(), ...options });

  test("parallel payments keep to their limit", async () => {
    const { tools, mocks } = await start();
    await Promise.allSettled(Array.from({ length: 20 }, (_, order) => tools.refund({ amount: 30, order })));
    expect(mocks.refund).toHaveBeenCalledTimes(3);
  });

  test("an error is unobserved until it is reconciled, unless it proves no effect", async () => {
    const { guard, task, tools, mocks } = await start();
    mocks.refund.mockRejectedValueOnce(new NoEffectError("declined")).mockRejectedValueOnce(new Error("time-out"));
    await expect(tools.refund({ amount: 60 })).rejects.toThrow("declined");
    await expect(tools.refund({ amount: 60 })).rejects.toThrow("time-out");
    expect(await codesOf(tools.refund({ amount: 60 }))).toEqual(["CUMULATIVE_LIMIT_EXCEEDED", "DUPLICATE_EFFECT_RISK"]);

    const outcomes = await guard.outcomes();
    expect(outcomes).toMatchObject([{ task: "t-1", tool: "refund", reason: "lost" }]);
    await task.reconcile(outcomes[0]?.id as string, { state: "failed", by: "operator" });
    expect(await guard.outcomes()).toEqual([]);
    expect(await tools.refund({ amount: 60 })).toBe("refunded");
  });

  test("an overdue reservation is listed, outlives its task, and is never freed by time", async () => {
    const { guard, task, mocks, clock } = await start();
    await task.authorize(REFUND);
    expect(await guard.outcomes()).toEqual([]);
    await task.end();
    clock.seconds = 400 * 86_400;
    expect(await guard.outcomes({ task: "t-1" })).toMatchObject([{ id: "c1", reason: "overdue" }]);
    const next = (await guard.startTask({ agent: "support" })).wrap(mocks);
    await stopOf(next.refund({ amount: 50 }));
    await task.reconcile("c1", { state: "failed" });
    expect(await next.refund({ amount: 50 })).toBe("refunded");
  });

  test("a declared task and a final outcome cannot be changed", async () => {
    const { guard, task } = await start();
    await guard.startTask({ id: "t-1", agent: "support" });
    await expect(guard.startTask({ id: "t-1", agent: "other" })).rejects.toMatchObject({ code: "CONFLICT" });
    await task.authorize(REFUND);
    await task.result("c1", "succeeded", { ok: true });
    expect((await task.result("c1", "succeeded", { ok: true })).repeat).toBe(true);
    for (const [state, output] of [["failed"], ["denied"], ["unobserved"], ["succeeded", "other"]] as const) {
      await expect(task.result("c1", state, output)).rejects.toMatchObject({ code: "CONFLICT" });
    }
  });

  test("the caller sets neither a call's state nor its time, and a stray result is no outcome", async () => {
    const limits = [{ tools: ["refund"], sum: "amount", max: 100, within: "1h" }];
    const { guard, task } = await start({ policy: { ...POLICY, limits } });
    await guard.submit({ type: "call", task: "t-1", ...REFUND, state: "failed", at: "2001-01-01T00:00:00Z" });
    expect((await task.result("c2", "failed")).codes).toEqual(["CHAIN_INCOMPLETE"]);
    const { answer } = await task.authorize({ id: "c2", tool: "refund", args: { amount: 50 } });
    expect(answer.codes).toEqual(["CUMULATIVE_LIMIT_EXCEEDED", "CHAIN_INCOMPLETE"]);
  });

  test("an open call sent again gets the same answer; any other reuse of its id is blocked", async () => {
    const { guard, task, mocks } = await start();
    const first = await task.authorize(REFUND);
    expect((await task.authorize(REFUND)).answer).toEqual({ ...first.answer, repeat: true });
    expect(await codesOf(task.call(REFUND, mocks.refund))).toEqual(["CALL_ID_REUSED"]);
    expect(await codesOf(task.call({ ...REFUND, args: { amount: 1 } }, mocks.refund))).toEqual(["CALL_ID_REUSED"]);
    await task.result("c1", "succeeded");
    expect(await codesOf(task.call(REFUND, mocks.refund))).toEqual(["CALL_ID_REUSED"]);
    expect(mocks.refund).not.toHaveBeenCalled();
    expect((await task.authorize({ tool: "refund", args: { amount: 40 } })).allowed).toBe(true);

    const payment = { id: "c2", tool: "pay", args: { payee: "acct-a", amount: 40 } };
    await guard.approvals.approve(await approvalOf(task.call(payment, mocks.pay)), { by: FINANCE });
    expect((await task.authorize(payment)).allowed).toBe(true);
    expect((await task.authorize(payment)).answer.codes).toEqual(["CALL_ID_REUSED"]);
  });

  test.for([{ target: "task", name: "t-1" }, { target: "agent", name: "support" }, { target: "tenant" }] as const)(
    "suspending the $target holds until it is resumed, even when monitoring",
    async (target) => {
      const { guard, tools, mocks } = await start({ mode: "monitor" });
      await guard.suspend({ ...target, by: "admin" });
      expect(await codesOf(tools.readDoc())).toEqual(["SUSPENDED"]);
      expect(await guard.suspensions()).toMatchObject([target]);
      await (await guard.forTenant("other").startTask({ id: "t-1", agent: "support" })).wrap(mocks).readDoc();
      await guard.resume({ ...target, by: "admin" });
      expect(await tools.readDoc()).toBe("Prices");
    },
  );

  test("a rule can suspend the agent, in its other tasks too", async () => {
    const incidents: unknown[] = [];
    const { guard, tools, mocks } = await start({
      policy: SUSPENDING,
      onIncident: (row: unknown) => incidents.push(row),
    });
    await stopOf(tools.refund({ amount: 101 }));
    expect(incidents).toMatchObject([{ target: "agent", name: "support", incident: { rule: "refunds", task: "t-1" } }]);
    expect(await codesOf((await guard.startTask({ agent: "support" })).wrap(mocks).readDoc())).toEqual(["SUSPENDED"]);
  });

  test("monitor mode runs what would have been stopped, and records that", async () => {
    const store = await open();
    const { guard, task, tools } = await setUp({ store, policy: SUSPENDING, mode: "monitor" });
    const { answer } = await task.authorize({ tool: "refund", args: { amount: 101 } });
    expect(answer).toMatchObject({ decision: "warn", monitored: "block" });
    expect(await tools.readPayroll()).toBe("Salaries");
    const records = await store.records({ tenant: "default", task: "t-1" });
    expect(records.filter(({ entry }) => "monitored" in entry)).toHaveLength(2);
    expect(await guard.approvals.list()).toEqual([]);
  });

  test("a blocked checkpoint ends the task", async () => {
    const { guard, task, tools } = await start({ policy: BLOCKING_GATE });
    await stopOf(task.checkpoint());
    expect(await codesOf(tools.readDoc())).toEqual(["TASK_ENDED"]);
    const call = { type: "call", task: "t-1", ...REFUND } as const;
    expect((await guard.submit(call, { declare: { agent: "support" } })).codes).toEqual(["TASK_ENDED"]);
  });

  test("an unknown or ended task runs nothing, unless the host declares it", async () => {
    const { guard, task, tools, mocks } = await start();
    await task.end();
    await stopOf(tools.readDoc());
    expect(await codesOf(guard.task("t-2").wrap(mocks).readDoc())).toEqual(["UNKNOWN_TASK"]);
    const answer = await guard.submit({ type: "call", task: "t-2", ...REFUND }, { declare: { agent: "billing" } });
    expect(answer.decision).toBe("allow");
    expect(await guard.backend.task("default", "t-2")).toMatchObject({ agent: "billing", calls: 1 });
  });

  test("a handle carries the run, and only under its key and tenant", async () => {
    const { guard, task, mocks } = await start();
    const handle = await (await task.delegate({ tools: ["readDoc"], by: "code" })).handle();
    const resumed = (await guard.resumeTask(handle)).wrap(mocks);
    expect(await codesOf(resumed.readTicket())).toEqual(["DELEGATION_EXCEEDED"]);

    const widened = handle.replace(/\..*\./, `.${(await task.handle()).split(".")[1]}.`);
    const attempts = [
      () => guard.resumeTask(widened),
      () => guard.resumeTask("t-1"),
      () => guard.forTenant("other").resumeTask(handle),
      async () => (await setUp()).guard.resumeTask(handle),
    ];
    for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: "FORBIDDEN" });
  });

  test("tasks are listed newest first, with their counts", async () => {
    const { guard, tools, clock } = await start();
    await tools.readDoc();
    await stopOf(tools.refund({ amount: 101 }));
    clock.seconds++;
    await guard.startTask({ id: "a-later" });
    const [newest] = await guard.backend.tasks({ tenant: "default", limit: 1 });
    expect(newest?.task).toBe("a-later");
    expect(await guard.backend.tasks({ tenant: "default", before: newest?.cursor })).toMatchObject([
      { task: "t-1", agent: "support", calls: 2, stopped: 1, worst: "block", codes: ["CUMULATIVE_LIMIT_EXCEEDED"] },
    ]);
  });
});

eachDatabase(({ open, newDatabase }) => {
  test("totals, labels, requests and suspensions are shared by way of the database", async () => {
    const database = await newDatabase();
    const first = await setUp({ store: await open(database) });
    await first.tools.refund({ amount: 60 });
    const id = await approvalOf(first.tools.pay({ payee: "acct-a", amount: 40 }));
    await first.tools.readTicket();
    await first.tools.readDoc();

    const second = await setUp({ store: await open(database) });
    await stopOf(second.tools.refund({ amount: 60 }));
    expect(await codesOf(second.tools.sendEmail({ to: "x@evil.example" }))).toContain("LETHAL_TRIFECTA");
    expect(await second.guard.approvals.list()).toMatchObject([{ id, args: { amount: 40 } }]);
    await second.guard.suspend({ target: "agent", name: "support", by: "admin" });
    expect(await codesOf(first.tools.readDoc())).toEqual(["SUSPENDED"]);
  });
});

test("whatever is done, no limit is passed unapproved and the records replay to the same steps", async () => {
  const action = fc.record({
    tool: fc.constantFrom("readTicket", "readDoc", "readPayroll", "sendEmail", "pay", "refund"),
    id: fc.constantFrom(undefined, undefined, "a", "b"),
    amount: fc.constantFrom(10, 30, 60),
    outcome: fc.constantFrom("succeeded", "failed", "unobserved", undefined),
    review: fc.constantFrom("approve", "reject", undefined),
  });
  const property = fc.asyncProperty(fc.array(action, { maxLength: 25, size: "max" }), async (actions) => {
    const store = memoryStore();
    const { guard, task } = await setUp({ store });
    let refunded = 0;
    for (const { tool, id, amount, outcome, review } of actions) {
      const call = await task.authorize({ id, tool, args: { amount, to: "x@firm.example", payee: "acct-a" } });
      let { approval } = call.answer;
      if (call.allowed && !call.answer.repeat) {
        if (tool === "refund" && outcome !== "failed") refunded += amount;
        if (outcome) approval = (await task.result(call.id, outcome, "text")).approval;
      }
      const by = { name: "reviewer", groups: ["finance", "hr"] };
      if (review && approval?.status === "pending") await guard.approvals[review](approval.id, { by });
    }
    expect(refunded).toBeLessThanOrEqual(100);

    const policy = compilePolicy(JSON.parse((await store.policy(guard.backend.policyHash)) as string));
    const state = { policy, task: new Map(), tenant: new Map(), live: true };
    for (const { entry } of await store.records({ tenant: "default" })) {
      if (entry.kind !== "event") continue;
      expect(decide(state, entry.fact, { recorded: entry.step })).toEqual(entry.step);
      fold(state, entry.fact, entry.step);
    }
    await guard.close();
  });
  await fc.assert(property, { seed: 4, numRuns: 100 });
});
