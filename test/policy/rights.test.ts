import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createGuard, memoryStore } from "../../src/index.ts";
import { ROOT } from "../support/cli.ts";

const guarded = () => createGuard({ policy: join(ROOT, "examples/policies/agents.yaml"), store: memoryStore() });
const SUPPORT = { agent: "support", principal: "helpdesk" };
const REFUND = { order: "o-1", amount: 5 };

async function codesOf(task, tool, args = {}, output = "data") {
  const permit = await task.authorize({ tool, args });
  if (permit.allowed) await permit.succeed(output);
  return permit.answer.codes;
}

describe("agents", () => {
  test.each([
    [SUPPORT, "read_order", []],
    [SUPPORT, "refund", ["DELEGATION_EXCEEDED"]],
    [{ agent: "support", principal: "finance" }, "read_order", ["DELEGATION_EXCEEDED"]],
    [{ agent: "support" }, "read_order", ["DELEGATION_EXCEEDED"]],
    [{ agent: "stranger" }, "read_order", ["DELEGATION_EXCEEDED"]],
    [{}, "read_order", ["DELEGATION_EXCEEDED"]],
  ])("a task of %j calls %s: %j", async (declared, tool, codes) => {
    expect(await codesOf(await guarded().startTask(declared), tool, REFUND)).toEqual(codes);
  });

  test('"*" stands for agents without an entry', async () => {
    const tools = { look: { effect: "read" }, wipe: { effect: "destroy" } };
    const task = await createGuard({ policy: { tools, agents: { "*": { tools: ["look"] } } } }).startTask();
    expect([await codesOf(task, "look"), await codesOf(task, "wipe")]).toEqual([[], ["DELEGATION_EXCEEDED"]]);
  });

  test("a sub-agent has the tools of the agent that it is, if its parent may delegate to it", async () => {
    const task = await guarded().startTask(SUPPORT);
    const billing = await task.delegate({ agent: "billing", by: "code" });
    expect(await codesOf(billing, "refund", REFUND)).toEqual([]);
    expect(await codesOf(billing, "read_order")).toEqual(["DELEGATION_EXCEEDED"]);
    expect(await codesOf(await billing.delegate({ agent: "support" }), "read_order")).toEqual(["DELEGATION_EXCEEDED"]);
    expect(await codesOf(await task.delegate({ by: "code" }), "refund", REFUND)).toEqual(["DELEGATION_EXCEEDED"]);
  });

  test("a run cannot become another agent", async () => {
    const task = await guarded().startTask(SUPPORT);
    await task.delegate({ run: "helper" });
    await expect(task.delegate({ run: "helper", agent: "billing" })).rejects.toMatchObject({ code: "INVALID_EVENT" });
  });

  test("a suspended agent is stopped as a sub-agent too", async () => {
    const guard = guarded();
    const task = await guard.startTask(SUPPORT);
    await guard.suspend({ target: "agent", name: "billing", by: "admin" });
    expect(await codesOf(await task.delegate({ agent: "billing" }), "refund", REFUND)).toEqual(["SUSPENDED"]);
    expect(await codesOf(task, "read_order")).toEqual([]);
  });
});

describe("intents", () => {
  const start = (intent, scope?) => guarded().startTask({ ...SUPPORT, intent, scope });
  const mail = (task, to) => codesOf(task, "send_email", { to, body: "figures" });

  test("bind a task's tools, sub-agents included", async () => {
    const billing = await (await start("answer-ticket")).delegate({ agent: "billing", by: "code" });
    expect(await codesOf(billing, "refund", REFUND)).toEqual(["DELEGATION_EXCEEDED"]);
  });

  test("vouch for their destinations, and allow no other", async () => {
    const task = await start("report");
    await codesOf(task, "read_order");
    expect(await mail(task, "auditor@firm.example")).toEqual([]);
    expect(await mail(task, "other@firm.example")).toContain("NEW_DESTINATION");
  });

  test("cannot be widened by a scope", async () => {
    const wide = await start("report", { destinations: ["firm.example"] });
    expect(await mail(wide, "other@firm.example")).toEqual(["NEW_DESTINATION"]);
    expect(await mail(wide, "auditor@firm.example")).toEqual([]);
    const busy = await start("answer-ticket", { stateChanges: 5 });
    expect(await mail(busy, "a@shop.example")).toEqual([]);
    expect(await mail(busy, "b@shop.example")).toEqual(["CUMULATIVE_LIMIT_EXCEEDED"]);
  });

  test("can be narrowed by one", async () => {
    const task = await start("report", { effects: ["read", "pay"] });
    expect(await mail(task, "auditor@firm.example")).toEqual(["NEW_EFFECT"]);
    expect(await codesOf(task, "read_order")).toEqual([]);
    const idle = await start("report", { stateChanges: 0 });
    expect(await mail(idle, "auditor@firm.example")).toEqual(["CUMULATIVE_LIMIT_EXCEEDED"]);
  });

  test.each([
    [10, 20, 10],
    [20, "9.5", 9.5],
  ])("a total of %s and a scope's of %s admit %s", async (intended, own, most) => {
    const tools = { pay: { effect: "pay", amounts: ["amount"] } };
    const guard = createGuard({ policy: { tools, intents: { buy: { totals: { amount: intended } } } } });
    const task = await guard.startTask({ intent: "buy", scope: { totals: { amount: own } } });
    expect(await codesOf(task, "pay", { amount: most })).toEqual([]);
    expect(await codesOf(task, "pay", { amount: 0.01 })).toEqual(["CUMULATIVE_LIMIT_EXCEEDED"]);
  });

  test("an unknown one starts no task", async () => {
    await expect(start("reprot")).rejects.toThrow('unknown intent "reprot"; did you mean "report"?');
  });
});
