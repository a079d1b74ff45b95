import { describe, expect, test } from "vitest";
import { MAX_ID_VALUES, MAX_OPEN_CALLS } from "../../src/bounds.ts";
import { call, DESK, judgeAll, policyOf, ran, task } from "../support/chain.ts";

const rule = (expression, more = {}) => ({ ruleId: "r", when: { expression }, then: { decision: "warn" }, ...more });
const withRules = (...rules) => policyOf(`${DESK}rules: ${JSON.stringify(rules)}`);
const lastStep = (policy, events) => judgeAll(policy, events)[events.at(-1).id];
const pay = (amount, state = "proposed", more = {}) =>
  call("pay", { payee: `acct-${amount}`, amount }, { state, ...more });
const result = ({ id }, state) => ({ type: "result", id, state });
const gate = { type: "checkpoint", id: "gate" };

/** What a rule sees under `context.<path>` at the last event. */
function seen(path, ...events) {
  const always = { or: [{ var: [`context.${path}`, 0] }, true] };
  const interceptionPoint = events.at(-1) === gate ? "policy_gate" : "tool_call";
  const policy = withRules(rule(always, { interceptionPoint }));
  const { findings } = lastStep(policy, [task("", { agent: "desk" }), ...events.flat()]);
  return findings.find((finding) => finding.rule === "r").values[`context.${path}`];
}

describe("a tool's facts", () => {
  const of = (path, ...events) => seen(`run.tools.pay.${path}`, ...events);
  const history = [pay(1, "succeeded"), pay(20, "unobserved"), pay(300, "failed"), pay(4000, "denied")];

  test.each([
    ["calls", 2, 3],
    ["succeeded", 1, 1],
    ["numericSums.amount", 21, 71],
    ["numericMaximums.amount", 20, 50],
    ["argValues.payee", ["acct-1", "acct-20"], ["acct-1", "acct-20", "acct-50"]],
    ["succeededValues.payee", ["acct-1"], ["acct-1"]],
    ["upTo.amount.20.calls", 2, 2],
    ["upTo.amount.50.sum", 21, 71],
  ])("%s is %j, and %j with a further call", (path, before, withCall) => {
    expect(of(path, history, gate)).toEqual(before);
    expect(of(path, history, call("think"))).toEqual(before);
    expect(of(path, history, pay(50))).toEqual(withCall);
  });

  test("are kept apart from another tool's and another field's", () => {
    const tools = "  tip: { effect: pay, ids: [payee], amounts: [amount, fee] }\n";
    const paths = [
      "numericSums.amount",
      "numericSums.fee",
      "numericMaximums.amount",
      "numericMaximums.fee",
      "argValues.payee",
    ];
    const reads = { and: paths.map((path) => ({ var: `context.run.tools.tip.${path}` })) };
    const policy = policyOf(
      `${DESK}${tools}rules: ${JSON.stringify([rule(reads, { interceptionPoint: "tool_call" })])}`,
    );
    const tip = ran("tip", { payee: "a", amount: 3, fee: 1 }, "ok");
    const { findings } = lastStep(policy, [task(""), pay(70, "succeeded"), tip, pay(90)]);
    expect(Object.values(findings[0].values)).toEqual([3, 1, 3, 1, ["a"]]);
  });

  test("a retry adds no call, confirmation or id", () => {
    const attempt = (state) => pay(5, state, { operation: "op" });
    expect(of("calls", attempt("unobserved"), attempt("proposed"))).toBe(1);
    expect(of("succeeded", attempt("succeeded"), attempt("succeeded"), pay(6, "succeeded"), gate)).toBe(2);
    expect(of("argValues.payee", attempt("unobserved"), attempt("proposed"))).toEqual(["acct-5"]);
  });

  test("a confirmation that is repeated counts once", () => {
    const confirmed = pay(5, "succeeded");
    expect(of("succeeded", confirmed, result(confirmed, "succeeded"), gate)).toBe(1);
  });

  test("a call that failed takes back its own maximum and id alone", () => {
    const [small, large, twin] = [pay(5, "submitted"), pay(9, "submitted"), pay(9, "submitted")];
    const one = [small, large, twin, result(large, "failed")];
    const both = [...one, result(twin, "failed")];
    expect([of("numericMaximums.amount", one, gate), of("numericMaximums.amount", both, gate)]).toEqual([9, 5]);
    expect(of("argValues.payee", one, gate)).toEqual(["acct-5", "acct-9"]);
    expect(of("argValues.payee", both, gate)).toEqual(["acct-5"]);
    expect(of("argValues.payee", both, pay(9, "submitted"), gate)).toEqual(["acct-5", "acct-9"]);
  });

  test("the maximum is that of all calls, whichever is confirmed first", () => {
    expect(of("numericMaximums.amount", pay(9, "submitted"), pay(5, "succeeded"), gate)).toBe(9);
    expect(of("numericMaximums.amount", pay(9, "succeeded"), pay(5, "succeeded"), pay(1))).toBe(9);
    expect(of("numericMaximums.amount", gate)).toBeNull();
  });

  test("past the cap on open calls, a maximum stays", () => {
    const open = Array.from({ length: MAX_OPEN_CALLS }, () => pay(1, "submitted"));
    expect(of("numericMaximums.amount", open, pay(9, "failed"), gate)).toBe(9);
    expect(of("numericMaximums.amount", open.slice(1), pay(9, "failed"), gate)).toBe(1);
  });

  test("past the cap on ids, a rule that reads them holds the step", () => {
    const policy = withRules(
      rule({ in: ["x", { var: "context.run.tools.pay.argValues.payee" }] }, { interceptionPoint: "policy_gate" }),
    );
    const after = (count) =>
      lastStep(policy, [task(""), ...Array.from({ length: count }, (_, n) => pay(n, "submitted")), gate]);
    expect(after(MAX_ID_VALUES).codes).toEqual([]);
    expect(after(MAX_ID_VALUES + 1).codes).toEqual(["RULE_NOT_EVALUATED"]);
    expect(after(MAX_ID_VALUES + 2)).toMatchObject({ decision: "require_approval", codes: ["RULE_NOT_EVALUATED"] });
  });

  test("order is that of the first call to the other's latest", () => {
    const [paid, read] = [() => pay(1, "succeeded"), () => ran("doc", {}, "x")];
    expect(of("before.doc", paid(), read(), gate)).toBe(true);
    expect(of("before.doc", read(), paid(), gate)).toBe(false);
    expect(of("before.doc", read(), paid(), call("doc"))).toBe(true);
    expect(of("before.doc", read(), paid(), read(), paid(), gate)).toBe(true);
    expect(of("before.doc", paid(), call("think"))).toBe(false);
    expect(of("before.doc", call("doc"))).toBe(false);
    expect(of("before.pay", paid(), gate)).toBe(false);
  });
});

describe("the action and the task", () => {
  const mail = (...to) => call("mail", { to });
  const [ours, carrier] = ["ops@shop.example", "desk@parcel.example"];

  test.each([
    ["action.tool", mail(ours), "mail"],
    ["action.effect", mail(ours), "send"],
    ["action.destination", mail(ours), ours],
    ["action.destination", mail(ours, carrier), null],
    ["action.destinations", mail(ours, carrier), [ours, carrier]],
    ["action.destinations", call("mail", null), null],
    ["action.destinationClasses", mail(ours), ["internal"]],
    ["action.destinationClasses", mail(ours, carrier), ["internal", "carriers", "external"]],
    ["action.external", mail(ours), false],
    ["action.external", mail(ours, carrier), true],
    ["action.external", call("other"), true],
    ["action.args.amount", pay("7.5"), 7.5],
    ["action.args.payee", pay(7), "acct-7"],
    ["action.args.text", call("note", { text: "a payload" }), undefined],
    ["action.args.payee", call("pay", { payee: ["acct-1"], amount: 1 }), undefined],
    [
      "action.args.payee",
      call("pay", { payee: "a whole sentence of free text, which is kept as a digest", amount: 1 }),
      undefined,
    ],
    ["run.tools.pay.succeeded", gate, 0],
    ["task.agent", gate, "desk"],
    ["run.labels.private", gate, false],
  ])("%s is shown as it is", (path, event, value) => {
    expect(seen(path, event)).toEqual(value);
  });

  test("a rule on a payload is marked as attested", () => {
    const nested = { var: ["context.action.args.order.size", 0] };
    const policy = withRules(rule({ ">": [nested, 5] }), rule({ ">": [nested, 8] }, { ruleId: "s" }));
    const step = (order) => lastStep(policy, [task(""), call("note", { order })]);
    expect(step({ size: 6 })).toMatchObject({ attested: "yn", findings: [{ rule: "r", attested: true }] });
    expect(step(null)).toMatchObject({ attested: "nn", findings: [] });
    expect(step({ size: "many" })).toMatchObject({ attested: "??", codes: ["RULE_NOT_EVALUATED"] });
  });
});

describe("a rule's finding", () => {
  test("names the reads and the calls that it counted", () => {
    const [read, first, second, third] = [
      ran("doc", {}, "x"),
      pay(1, "succeeded"),
      pay(2, "succeeded"),
      pay(3, "submitted"),
    ];
    const both = { and: [{ var: "context.run.labels.private" }, { var: "context.run.tools.pay.calls" }] };
    const then = { decision: "require_approval", reasonCodes: ["one", "two"], approverGroup: "desk" };
    const step = lastStep(withRules(rule(both, { then })), [task(""), read, first, second, third, gate]);
    expect(step).toMatchObject({ codes: ["one", "two"], findings: [{ code: "one", approvers: "desk" }] });
    expect(step.findings[0].causes).toEqual([
      { step: read.id, tool: "doc", fact: "private", evidence: "observed" },
      { step: first.id, tool: "pay", fact: "counted", evidence: "observed" },
      { step: third.id, tool: "pay", fact: "counted", evidence: "inferred" },
    ]);
  });

  test("about the input holds every later call and checkpoint, once", () => {
    const policy = withRules(rule({ in: ["urgent", { var: "context.input" }] }, { interceptionPoint: "input" }));
    const prompt = { type: "prompt", text: "urgent" };
    expect(lastStep(policy, [task("calm"), prompt, prompt, gate]).findings).toMatchObject([{ standing: true }]);
    expect(lastStep(policy, [task("urgent"), call("think")]).codes).toEqual(["r"]);
    expect(lastStep(policy, [task("calm"), call("think")]).codes).toEqual([]);
  });

  test("about a result is made only where the call succeeded", () => {
    const policy = withRules(rule(true, { interceptionPoint: "tool_result" }));
    expect(lastStep(policy, [task(""), ran("think", {}, "x")])).toMatchObject({
      decision: "warn",
      codes: ["r"],
      findings: [{ rule: "r" }],
    });
    expect(lastStep(policy, [task(""), call("think", {}, { state: "failed" })]).codes).toEqual([]);
  });
});
