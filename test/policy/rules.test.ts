import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { buildDangerousToolChainRules, createGuard, ruleEvaluator } from "../../src/index.ts";
import { evaluateLogic } from "../../src/policy/index.ts";
import { call, ran } from "../support/chain.ts";
import { cli, fromJsonLines, hasShared, SHARED, tempFolder, toJsonLines } from "../support/cli.ts";
import { decisionsOf, example, load, stepsOf } from "./support.ts";

if (!hasShared) console.warn("../shared is absent: skipping the JSON Logic suite and the published PolicyVersion.");

const TOOLS = {
  pay: { effect: "pay", ids: ["payee"], amounts: ["amount"] },
  quote: { effect: "read", returns: ["private"] },
  next_page: { effect: "read" },
  vault: { effect: "read" },
  webhook: { effect: "send" },
};
const policy = (more) => JSON.stringify({ tools: TOOLS, ...more });
const rule = (expression, more = {}) => ({ ruleId: "r", when: { expression }, then: { decision: "block" }, ...more });
const withRule = (expression, more?) => policy({ rules: [rule(expression, more)] });
const read = (path) => ({ var: `context.${path}` });
const paid = (...amounts) => amounts.map((amount, index) => ran("pay", { payee: `p${index}`, amount }, "ok"));
const checkpoint = { type: "checkpoint", id: "gate" };

describe("a value that is missing or of the wrong kind holds the call", () => {
  test.each([[{}], [{ size: null }], [{ size: "1,000" }], [{ size: [5] }], [{ size: true }]])("%j", (args) => {
    for (const operator of ["<", ">"]) {
      const [step] = stepsOf(withRule({ [operator]: [read("action.args.size"), 50] }), [call("quote", args)]);
      expect(step).toMatchObject({ decision: "block", codes: ["RULE_NOT_EVALUATED"] });
    }
  });

  test("unless the rule gives a default", () => {
    const expression = { ">": [{ var: ["context.action.args.size", 0] }, 50] };
    const calls = [call("quote"), call("quote", { size: "9" }), call("quote", { size: "100" })];
    expect(decisionsOf(withRule(expression), calls)).toEqual(["allow", "allow", "block"]);
  });
});

test("rules can be tried on one call, with no task", () => {
  const evaluate = ruleEvaluator(load(withRule({ ">": [read("action.args.amount"), 50] })));
  const codes = [{ amount: 50 }, { amount: 51 }, {}].map((args) => evaluate({ tool: "pay", args }).codes);
  expect(codes).toEqual([[], ["r"], ["RULE_NOT_EVALUATED"]]);
});

test("a random cursor is not taken for a secret", () => {
  const cursor = "sk_9fJ2kQ7xLm0PzR4tVb8NcYw1";
  const events = [ran("quote", {}, { cursor }), call("next_page", { cursor })];
  expect(decisionsOf(policy({}), events)).toEqual(["allow", "allow"]);
});

describe("rules read", () => {
  test("exact sums", () => {
    const over = withRule({ ">": [read("run.tools.pay.numericSums.amount"), 0.3] });
    expect(decisionsOf(over, paid(0.1, 0.2, 0.01))).toEqual(["allow", "allow", "block"]);
  });

  test("order", () => {
    const ordered = withRule(read("run.tools.vault.before.webhook"));
    expect(decisionsOf(ordered, [ran("vault"), call("webhook")])).toEqual(["allow", "block"]);
    expect(decisionsOf(ordered, [ran("webhook"), ran("vault"), checkpoint])).toEqual(["allow", "allow", "allow"]);
  });

  test("the run's labels", () => {
    const labelled = withRule({ and: [{ "==": [read("action.tool"), "webhook"] }, read("run.labels.private")] });
    const events = [ran("webhook"), ran("quote", {}, "42"), call("webhook", { again: true })];
    expect(decisionsOf(labelled, events)).toEqual(["allow", "allow", "block"]);
  });
});

describe("the examples", () => {
  const payment = (payee) => call("pay", { payee, amount: 5 });

  test.each([
    ["succeeded", "A", "allow"],
    ["succeeded", "B", "block"],
    ["failed", "A", "block"],
    ["unobserved", "A", "block"],
  ])("screening %s for A, then paying %s: %s", (state, payee, decision) => {
    const events = [call("screen_payee", { payee: "A" }, { state }), payment(payee)];
    expect(decisionsOf(example("screening"), events)).toEqual(["allow", decision]);
  });

  test("the risk budget asks past 20 points", () => {
    const tools = ["delete_record", "delete_record", "edit_record", "search", "search"];
    const events = tools.map((tool, id) => ran(tool, { id }, "ok"));
    expect(decisionsOf(example("risk-budget"), events)).toEqual([...Array(4).fill("allow"), "require_approval"]);
  });
});

describe("templates", () => {
  const repeatedLowValue = { tools: ["pay"], field: "amount", calls: 3, total: 900, each: 500 };
  const templates = { repeatedLowValue, secretThenExternal: { secret: "vault", external: "webhook" } };

  test.each([
    ["in a policy", policy({ templates })],
    ["as built rules", policy({ rules: buildDangerousToolChainRules(templates) })],
  ])("%s: one large payment does not switch the split rule off", (_, text) => {
    const steps = stepsOf(text, [...paid(400, 9000, 400, 400), ran("webhook"), call("vault")]);
    expect(steps.map(({ codes }) => codes.join())).toEqual([
      ...["", "", "", "run_chain_repeated_low_value"],
      ...["", "run_chain_secret_then_external"],
    ]);
  });
});

describe("a PolicyVersion document", () => {
  const version = (more) => JSON.stringify({ policyId: "p", version: "2", rules: [], ...more });
  const many = rule({ ">": [read("run.tools.wire.calls"), 0] });

  test.each([
    [{ environment: "prod" }, "block"],
    [{ environment: "test" }, "warn"],
    [{}, "block"],
  ])("scoped to prod, for the task %j: %s", (declared, decision) => {
    const text = version({ scope: { environments: ["prod"] }, rules: [many] });
    expect(decisionsOf(text, [call("wire")], declared)).toEqual([decision]);
  });

  test("falls back to its default decision", () => {
    const allowed = rule({ "==": [read("action.tool"), "look"] }, { then: { decision: "allow" } });
    const steps = stepsOf(version({ defaultDecision: "block", rules: [allowed] }), [call("look"), call("wire")]);
    expect(steps.map(({ codes }) => codes.includes("DEFAULT_DECISION"))).toEqual([false, true]);
  });

  test.each([
    ["input", "input", ["prompt"]],
    ["tool_call", "action.args.text", ["call"]],
    ["tool_result", "output", ["result"]],
    ["step_output", "output", ["checkpoint"]],
    ["policy_gate", "output", ["checkpoint"]],
  ])("runs a rule at %s alone", async (interceptionPoint, path, stopped) => {
    const rules = [rule({ in: ["stop", { var: [`context.${path}`, ""] }] }, { interceptionPoint })];
    const guard = createGuard({ policy: { policyId: "p", rules } });
    const { id: task } = await guard.startTask();
    const events = [
      { type: "call", id: "c", tool: "look", args: { text: interceptionPoint === "tool_result" ? "" : "stop" } },
      ...(interceptionPoint === "tool_call" ? [] : [{ type: "result", id: "c", state: "succeeded", output: "stop" }]),
      { type: "prompt", text: "stop" },
      ...(interceptionPoint === "input" ? [] : [{ type: "checkpoint", id: "g", output: "stop" }]),
    ];
    const blocked = [];
    for (const event of events) {
      if ((await guard.submit({ ...event, task })).decision === "block") blocked.push(event.type);
    }
    expect(blocked).toEqual(stopped);
  });

  test.skipIf(!hasShared)("as published asks payments_reviewers about 12 payments, showing the numbers", async () => {
    const article = readFileSync(join(SHARED, "background/run-checkpoints.fr.txt"), "utf8");
    const [document] = /^\{\n {2}"schemaVersion".*?^\}$/ms.exec(article);
    const payments = [480, ...Array(10).fill(380), 340].map((amount, n) => ran("payment_submit", { n, amount }, "ok"));
    const events = [{ type: "task", task: "t" }, ...payments, checkpoint];
    const cwd = tempFolder({ "version.json": document, "run.jsonl": toJsonLines(events) });
    const { code, stdout } = await cli(["analyze", "--policy", "version.json", "--json", "run.jsonl"], { cwd });
    const path = "context.run.tools.payment_submit";
    expect(fromJsonLines(stdout)[0].steps.at(-1)).toMatchObject({
      decision: "require_approval",
      codes: ["run_chain_repeated_low_value"],
      findings: [
        {
          approvers: "payments_reviewers",
          values: {
            [`${path}.calls`]: 12,
            [`${path}.numericSums.amount`]: 4620,
            [`${path}.numericMaximums.amount`]: 480,
          },
        },
      ],
    });
    expect(code).toBe(1);
  });
});

test.skipIf(!hasShared)("the classic JSON Logic cases give their results, or are refused for a missing value", () => {
  const suite = JSON.parse(readFileSync(join(SHARED, "data/jsonlogic/suites/compatible.json"), "utf8"));
  const cases = suite.filter((entry) => typeof entry !== "string");
  const refusals = [];
  for (const { rule, data, result } of cases) {
    let value: unknown;
    try {
      value = evaluateLogic(rule, data);
    } catch (error) {
      refusals.push(error.message);
      continue;
    }
    expect(value, JSON.stringify(rule)).toEqual(result);
  }
  expect(cases).toHaveLength(278);
  expect(refusals).toEqual(Array(10).fill(expect.stringMatching(/is missing$/)));
});
