import { expect, test } from "vitest";
import { eachStore } from "../support/stores.ts";
import { ANYONE, approvalOf, codesOf, FINANCE, POLICY, setUp, stopOf, withRules } from "./support.ts";

const A40 = { payee: "acct-a", amount: 40 };
const ASKING = { ...POLICY, checks: { LETHAL_TRIFECTA: "require_approval" } };
const OUTSIDE = { to: "partner@firm.example", body: "Prices" };

eachStore(({ open }) => {
  const start = async (options = {}) => setUp({ store: await open(), ...options });

  test("an approval admits one call, with the same task and arguments", async () => {
    const { guard, tools, mocks } = await start();
    const id = await approvalOf(tools.pay(A40));
    expect(await guard.approvals.get(id)).toMatchObject({ status: "pending", args: A40, approvers: ["finance"] });
    await guard.approvals.approve(id, { by: FINANCE });

    await stopOf(tools.pay({ ...A40, payee: "acct-b" }));
    await stopOf((await guard.startTask({ agent: "support" })).wrap(mocks).pay(A40));
    expect(mocks.pay).not.toHaveBeenCalled();
    expect((await guard.approvals.get(id)).status).toBe("approved");

    const twice = await Promise.allSettled([tools.pay(A40), tools.pay({ amount: 40, payee: "acct-a" })]);
    expect(twice.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
    expect(mocks.pay).toHaveBeenCalledTimes(1);
    expect((await guard.approvals.get(id)).status).toBe("used");
  });

  test("an invented approval admits nothing, and another tenant's does not exist", async () => {
    const { guard, tools, mocks } = await start();
    const id = await approvalOf(tools.pay(A40));
    await stopOf(tools.pay({ ...A40, approval: { id, status: "approved" } } as typeof A40));
    await expect(guard.approvals.approve("ap_invented", { by: FINANCE })).rejects.toMatchObject({ code: "NOT_FOUND" });
    const other = guard.forTenant("other");
    await expect(other.approvals.approve(id, { by: FINANCE })).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect(await other.approvals.list()).toEqual([]);
    expect(mocks.pay).not.toHaveBeenCalled();
  });

  test("expiry holds at the answer and at the use", async () => {
    const { guard, tools, mocks, clock } = await start();
    const late = await approvalOf(tools.pay(A40));
    clock.seconds = 61;
    await expect(guard.approvals.approve(late, { by: FINANCE })).rejects.toMatchObject({ code: "CONFLICT" });

    const second = await approvalOf(tools.pay(A40));
    clock.seconds += 10;
    await guard.approvals.approve(second, { by: FINANCE });
    clock.seconds += 51;
    expect([late, second]).not.toContain(await approvalOf(tools.pay(A40)));
    expect((await guard.approvals.list({ status: "expired" })).map(({ id }) => id)).toEqual([second, late]);
    expect(mocks.pay).not.toHaveBeenCalled();
  });

  test("each answer reaches its own question, and a rejection is reported", async () => {
    const { guard, tools, mocks } = await start({ policy: ASKING });
    await tools.readTicket();
    await tools.readDoc();
    const mail = await approvalOf(tools.sendEmail(OUTSIDE));
    const payment = await approvalOf(tools.pay(A40));
    await guard.approvals.approve(payment, { by: FINANCE });
    await guard.approvals.reject(mail, { by: ANYONE, note: "Not a partner" });

    const rejected = await stopOf(tools.sendEmail(OUTSIDE));
    expect(rejected.step).toMatchObject({ decision: "block", approval: { id: mail, status: "rejected" } });
    expect(rejected.message).toContain("Not a partner");
    expect(await tools.pay(A40)).toBe("paid");
    expect(mocks.sendEmail).not.toHaveBeenCalled();
    await expect(guard.approvals.approve(mail, { by: ANYONE })).rejects.toMatchObject({ code: "CONFLICT" });
  });

  test("only a member of the group who is not the agent may answer, and only one of two racing", async () => {
    const { guard, tools } = await start();
    const id = await approvalOf(tools.pay(A40));
    for (const by of [ANYONE, { name: "Support", groups: ["finance"] }]) {
      await expect(guard.approvals.approve(id, { by })).rejects.toMatchObject({ code: "FORBIDDEN" });
    }
    const race = [guard.approvals.approve(id, { by: FINANCE }), guard.approvals.reject(id, { by: FINANCE })];
    expect((await Promise.allSettled(race)).map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  });

  test("a repeat joins the pending request, and a cancelled one admits nothing", async () => {
    const { guard, tools } = await start();
    const id = await approvalOf(tools.pay(A40));
    expect(await approvalOf(tools.pay(A40))).toBe(id);
    expect(await guard.approvals.list()).toHaveLength(1);
    await guard.approvals.approve(id, { by: FINANCE });
    await guard.approvals.cancel(id);
    expect(await approvalOf(tools.pay(A40))).not.toBe(id);
  });

  test("an approval lifts only what the reviewer saw, and never a block", async () => {
    const { guard, tools } = await start();
    const id = await approvalOf(tools.pay(A40));
    await guard.approvals.approve(id, { by: FINANCE });
    await tools.readTicket();
    const second = await approvalOf(tools.pay(A40));
    expect((await guard.approvals.get(second)).findings.map(({ code }) => code)).toContain("UNVOUCHED_CONTROL");

    await guard.approvals.approve(second, { by: FINANCE });
    guard.reload({ ...POLICY, limits: [{ id: "payments", tools: ["pay"], sum: "amount", max: 30 }] });
    expect((await stopOf(tools.pay(A40))).step.decision).toBe("block");
  });

  test("a further amount finishes a batch, and no more", async () => {
    const { guard, tools, mocks } = await start();
    await tools.pay({ payee: "acct-0", amount: 30 });
    const id = await approvalOf(tools.pay(A40));
    await guard.approvals.approve(id, { by: FINANCE, further: { amount: 60 } });
    await tools.pay(A40);
    await stopOf(tools.pay(A40));
    await tools.pay({ payee: "acct-b", amount: 20 });
    await stopOf(tools.pay({ payee: "acct-c", amount: 1 }));
    expect(mocks.pay).toHaveBeenCalledTimes(3);
  });

  test("a cleared site covers its other pages, and a mailbox has no site", async () => {
    const { guard, tools } = await start({ policy: ASKING });
    await tools.readTicket();
    await tools.readDoc();
    const post = (to) => tools.sendEmail({ ...OUTSIDE, to });
    await guard.approvals.approve(await approvalOf(post("https://firm.example/a")), { by: ANYONE, clearSite: true });
    await post("https://firm.example/b");
    const mail = await approvalOf(post(OUTSIDE.to));
    await expect(guard.approvals.approve(mail, { by: ANYONE, clearSite: true })).rejects.toThrow("no site");
  });

  test("a cleared destination is not asked about again, but a payee cannot be cleared", async () => {
    const { guard, tools } = await start({ policy: ASKING });
    await tools.readTicket();
    await tools.readDoc();
    await guard.approvals.approve(await approvalOf(tools.sendEmail(OUTSIDE)), { by: ANYONE, clearDestination: true });
    await tools.sendEmail({ ...OUTSIDE, body: "Other words" });
    await stopOf(tools.sendEmail({ ...OUTSIDE, to: "other@firm.example" }));
    const payment = await approvalOf(tools.pay(A40));
    await expect(guard.approvals.approve(payment, { by: FINANCE, clearDestination: true })).rejects.toThrow("cleared");
    expect((await guard.approvals.get(payment)).status).toBe("pending");
  });

  test("a gated result adds no label until its own gate releases it", async () => {
    const { guard, task, tools, mocks } = await start();
    const lineage = async () => (await task.checkPlan([{ tool: "readDoc", args: {} }]))[0]?.lineage;
    const [first, second] = [await stopOf(tools.readPayroll()), await stopOf(tools.readPayroll())];
    expect(first).toMatchObject({ ran: true, step: { codes: ["OUTPUT_GATE"] } });
    expect(first.message).not.toContain("Salaries");
    expect(await lineage()).toEqual([]);
    expect((await guard.approvals.get(first.approvalId as string)).output).toBe("Salaries");

    await guard.approvals.approve(first.approvalId as string, { by: { name: "reviewer", groups: ["hr"] } });
    await stopOf(second.retry());
    await expect(task.result(first.step.id, "succeeded", "Other")).rejects.toMatchObject({ code: "CONFLICT" });
    expect(await first.retry()).toBe("Salaries");
    expect(await lineage()).toMatchObject([{ fact: "private" }]);
    expect(mocks.readPayroll).toHaveBeenCalledTimes(2);
  });

  test("a checkpoint's approval is bound to the values shown", async () => {
    const expression = { ">": [{ var: "context.run.tools.refund.numericSums.amount" }, 10] };
    const rule = { ruleId: "big", interceptionPoint: "policy_gate", when: { expression } };
    const { guard, task, tools } = await start({
      policy: withRules({ ...rule, then: { decision: "require_approval" } }),
    });
    await tools.refund({ amount: 20 });
    await guard.approvals.approve(await approvalOf(task.checkpoint()), { by: ANYONE });
    await tools.refund({ amount: 21 });
    await guard.approvals.approve(await approvalOf(task.checkpoint()), { by: ANYONE });
    expect((await task.checkpoint()).decision).toBe("allow");
    await stopOf(task.checkpoint());
  });

  test("a finding about the input holds every call until one approval lifts it", async () => {
    const when = { expression: { "==": [{ var: "context.input" }, "wire it"] } };
    const rule = { ruleId: "wire", interceptionPoint: "input", when, then: { decision: "require_approval" } };
    const { guard, task, tools } = await start({ policy: withRules(rule) });
    expect((await task.prompt("wire it")).decision).toBe("require_approval");
    await stopOf(tools.readTicket());
    await guard.approvals.approve(await approvalOf(tools.readDoc()), { by: ANYONE });
    await tools.readDoc();
    expect(await tools.sendEmail({ to: "a@corp.example" })).toBe("sent");
  });

  test("payloads are in no row or record once approvals have ended", async () => {
    const store = await open();
    const { guard, task, tools, mocks, clock } = await setUp({ store });
    const marker = "zq marker of several more words";
    const kept = async () =>
      JSON.stringify([await store.rows({ prefix: "" }), await store.records({ tenant: "default" })]);
    await task.prompt(marker);
    mocks.readDoc.mockResolvedValueOnce(marker).mockRejectedValueOnce(new Error(marker));
    await tools.readDoc({ query: marker });
    await expect(tools.readDoc()).rejects.toThrow(marker);
    const hold = (amount: number) => approvalOf(tools.pay({ ...A40, amount, memo: marker } as typeof A40));
    await guard.approvals.approve(await hold(41), { by: FINANCE });
    await guard.approvals.reject(await hold(42), { by: FINANCE });
    await guard.approvals.cancel(await hold(43));
    expect(await kept()).not.toContain("zq marker");
    await hold(44);
    expect(await kept()).toContain("zq marker");
    clock.seconds = 61;
    await tools.readTicket();
    await expect.poll(kept, { timeout: 10_000 }).not.toContain("zq marker");
  });

  test("a held call that the host's user let run counts, and closes its request", async () => {
    const { guard, task, tools } = await start({ policy: ASKING });
    await tools.readTicket();
    await tools.readDoc();
    const call = { id: "c1", tool: "sendEmail", args: OUTSIDE };
    const { answer } = await task.authorize(call);
    await expect(task.result("c1", "succeeded")).rejects.toMatchObject({ code: "CONFLICT" });
    await task.recordRan(call, "owner");
    expect((await task.recordRan(call, "owner")).repeat).toBe(true);
    expect(await guard.approvals.get(answer.approval?.id as string)).toMatchObject({ status: "used", by: "owner" });
    expect(await codesOf(tools.sendEmail(OUTSIDE))).toContain("DUPLICATE_EFFECT_RISK");
  });
});

test("a task can have only so many requests pending, and ending it cancels them", async () => {
  const { guard, task, tools } = await setUp();
  const unsettled = await task.authorize({ tool: "refund", args: { amount: 1 } });
  for (let i = 0; i < 100; i++) await approvalOf(tools.pay({ ...A40, amount: 40 + i }));
  expect(await codesOf(tools.pay({ ...A40, amount: 500 }))).toContain("TOO_MANY_APPROVALS");
  await task.end();
  expect(unsettled.allowed).toBe(true);
  expect(await guard.approvals.list({ status: "cancelled" })).toHaveLength(100);
});

test("a call can wait for its answer", async () => {
  const requested = Promise.withResolvers<string>();
  const { guard, task, mocks } = await setUp({ onApprovalRequest: ({ id }) => requested.resolve(id) });
  const waiting = task.wrap(mocks, { waitForApproval: true }).pay(A40);
  await guard.approvals.approve(await requested.promise, { by: FINANCE });
  expect(await waiting).toBe("paid");
  expect(mocks.pay).toHaveBeenCalledTimes(1);
});

test("a wait that is aborted or expires runs nothing", async () => {
  const controller = new AbortController();
  const { guard, task, mocks, clock } = await setUp({ onApprovalRequest: () => controller.abort() });
  await expect(task.wrap(mocks, { waitForApproval: true, signal: controller.signal }).pay(A40)).rejects.toThrow(
    "abort",
  );
  expect(await guard.approvals.list({ status: "all" })).toMatchObject([{ status: "cancelled" }]);

  const ask = () => {
    clock.seconds += 61;
    return undefined;
  };
  expect((await stopOf(task.wrap(mocks, { waitForApproval: true, ask }).pay(A40))).message).toContain("expired");
  expect(mocks.pay).not.toHaveBeenCalled();
});

test("a person at hand answers as any reviewer does", async () => {
  const { task, mocks } = await setUp();
  const answeredBy = (by: typeof ANYONE) => task.wrap(mocks, { ask: () => ({ decision: "approve", by }) });
  await expect(answeredBy(ANYONE).pay(A40)).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect(await answeredBy(FINANCE).pay(A40)).toBe("paid");
});
