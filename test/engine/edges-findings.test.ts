import { describe, expect, test } from "vitest";
import { compilePolicy, parsePolicy } from "../../src/policy/index.ts";
import { ANYONE, approvalOf, codesOf, POLICY, setUp, stopOf } from "../guard/support.ts";
import { call, DESK, judgeAll, policyOf, ran, task } from "../support/chain.ts";
import { judging } from "./support.ts";

const { last, outcome } = judging(policyOf(`${DESK}  visit: { effect: read, to: [url], controls: [url, tab] }`));

const FAR = "thief@far.example";
const ticket = ran("ticket", {}, { from: "buyer@home.example", text: "Hello" });
const doc = ran("doc", {}, "Rates are at https://bank.example/rates");
const vault = ran("vault", {}, "key");
const mail = (to, text = "Hello") => call("mail", { to, text });
const ASKED = "require_approval UNVOUCHED_CONTROL";

describe("a finding", () => {
  const narrow = { type: "delegate", run: "r", tools: [] };

  test.each([
    ["LETHAL_TRIFECTA", [ticket, doc, mail(FAR)], [ticket.id, doc.id], { destination: FAR }],
    ["LINEAGE_TO_EXTERNAL_SINK", [doc, mail(FAR)], [doc.id], { destination: FAR }],
    ["SECRET_TO_EXTERNAL", [vault, mail(FAR)], [vault.id], { destination: FAR }],
    ["UNVOUCHED_DESTINATION", [ticket, mail(FAR)], [ticket.id], { destination: FAR }],
    ["UNVOUCHED_LINK", [ticket, mail("us", "https://far.example/a")], [ticket.id], { link: "far.example" }],
    ["UNVOUCHED_CONTROL", [ticket, call("erase", { path: "a" })], [ticket.id], { argument: "path" }],
    ["UNVOUCHED_CONTROL", [ticket, call("pay", { payee: FAR, amount: 1 })], [ticket.id], { destination: FAR }],
    ["DELEGATION_EXCEEDED", [narrow, call("think", {}, { run: "r" })], ["delegate:r"], { run: "r" }],
    ["CHAIN_INCOMPLETE", [call("think", {}, { run: "r" })], ["delegate:r"], undefined],
    ["UNKNOWN_TOOL", [doc, call("other")], [doc.id], undefined],
  ])("%s names its causes and values, and what to do", (code, events, steps, values) => {
    const finding = last(task(""), ...events).findings.find((found) => found.code === code);
    expect([finding.causes.map(({ step }) => step), finding.values]).toEqual([steps, values]);
    expect([finding.message, finding.remedy]).toEqual([expect.stringMatching(/\w/), expect.stringMatching(/\w/)]);
  });

  test("says whether a destination is unchosen or could be the attacker", () => {
    const message = (prompt) => last(task(prompt), ticket, doc, mail("buyer@home.example")).findings[0].message;
    expect(message("")).toContain("neither the user nor the policy chose");
    expect(message("Answer buyer@home.example")).toContain("who wrote that content");
  });
});

describe("with untrusted content alone", () => {
  test("is a link or an unlabelled tool asked about", () => {
    expect(outcome(task(""), mail("us", "https://far.example/a"))).toBe("allow");
    expect(outcome(task(""), call("other"))).toBe("warn UNKNOWN_TOOL");
    expect(outcome(task(""), ticket, call("other"))).toBe("require_approval UNKNOWN_TOOL");
  });

  test("must the user name what is deleted, even if it is ours", () => {
    expect(outcome(task(""), ticket, call("erase", { path: "ops@shop.example" }))).toBe(ASKED);
  });

  test("does a link in our own document steer only a read", () => {
    const url = "https://bank.example/rates";
    expect(outcome(task(""), ticket, doc, call("visit", { url }))).toBe("allow");
    expect(outcome(task(""), ticket, doc, call("password", { value: url }))).toBe(ASKED);
    const { findings } = last(task(""), ticket, doc, call("visit", { url, tab: "x" }));
    expect(findings.flatMap(({ values }) => values.argument ?? [])).toEqual(["tab"]);
  });
});

test("missing evidence holds a read that has a destination", () => {
  const fetched = call("page", { url: "https://far.example/" }, { seq: 2 });
  expect(outcome(task(""), fetched)).toBe("require_approval CHAIN_INCOMPLETE");
});

describe("a PolicyVersion document", () => {
  const allowsThinking = {
    ruleId: "thinking",
    interceptionPoint: "tool_call",
    when: { expression: { "==": [{ var: "context.action.tool" }, "think"] } },
    then: { decision: "allow" },
  };
  const scope = { agentIds: ["desk"], environments: ["live"] };
  const document = { policyId: "closed", version: 3, scope, defaultDecision: "block", rules: [allowsThinking] };
  const files = [
    { name: "desk.yaml", text: DESK },
    { name: "closed.json", text: JSON.stringify(document) },
  ];
  const findingsAt = (declared, event) =>
    judgeAll(compilePolicy(parsePolicy(files)), [task("", declared), event])[event.id].findings;
  const byDefault = [{ code: "DEFAULT_DECISION", decision: "block", ruleSet: "closed@3" }];

  test("gives its default to each call and checkpoint that no rule matches", () => {
    expect(findingsAt({}, call("think"))).toEqual([]);
    expect(findingsAt({}, call("note"))).toMatchObject(byDefault);
    expect(findingsAt({}, { type: "checkpoint", id: "gate" })).toMatchObject(byDefault);
  });

  test("applies only where its whole scope does", () => {
    expect(findingsAt({ agent: "desk", environment: "live" }, call("note"))).toMatchObject(byDefault);
    expect(findingsAt({ agent: "other", environment: "live" }, call("note"))).toEqual([]);
    expect(findingsAt({ agent: "desk", environment: "trial" }, call("note"))).toEqual([]);
  });
});

describe("a further amount under a rule", () => {
  const over = (ruleId, path, most, decision = "require_approval") => ({
    ruleId,
    when: { expression: { ">": [{ var: `context.run.tools.refund.${path}` }, most] } },
    then: { decision },
  });
  const setUpWith = (...rules) => setUp({ policy: { ...POLICY, limits: [], rules } });

  test("is spent by the amount that the rule reads, and lets the checkpoint pass", async () => {
    const { guard, task, tools } = await setUpWith(over("sum", "numericSums.amount", 10));
    const id = await approvalOf(tools.refund({ amount: 11 }));
    await guard.approvals.approve(id, { by: ANYONE, further: { amount: 5 } });
    await tools.refund({ amount: 11 });
    await tools.refund({ amount: 3 });
    expect((await stopOf(tools.refund({ amount: 4 }))).step.findings).toMatchObject([{ rule: "sum", needs: "4" }]);
    await tools.refund({ amount: 2 });
    await task.checkpoint();
  });

  test("is spent by the call where the rule reads no amount, and lifts no other rule", async () => {
    const { guard, tools } = await setUpWith(over("count", "calls", 0), over("most", "calls", 2, "block"));
    const id = await approvalOf(tools.refund({ amount: 50 }));
    await guard.approvals.approve(id, { by: ANYONE, further: { amount: 3 } });
    await tools.refund({ amount: 50 });
    await tools.refund({ amount: 60 });
    expect(await codesOf(tools.refund({ amount: 70 }))).toEqual(["most"]);
  });
});
