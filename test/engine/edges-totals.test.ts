import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { call, DESK, judgeAll, policyOf, ran, task } from "../support/chain.ts";
import { judging } from "./support.ts";

const limited = (limit) => policyOf(`${DESK}limits: [{ id: cap, tools: [pay], ${limit} }]`);
const pay = (amount, more = {}, args = {}) => call("pay", { payee: "us", amount, ...args }, more);
const paid = (amount, more = {}, args = {}) => pay(amount, { state: "succeeded", ...more }, args);
const result = ({ id }, state) => ({ type: "result", id, state });
const usedUnder = (limit, ...events) => judging(limited(limit)).last(...events).totals[0].used;
const OVER = "block CUMULATIVE_LIMIT_EXCEEDED";
const DOUBLE = "require_approval DUPLICATE_EFFECT_RISK";

describe("a sum", () => {
  const { last, outcome } = judging(limited("sum: amount, max: 0.3"));

  test("is exact, and may reach its limit", () => {
    expect(outcome(task(""), paid(0.1), pay("0.2"))).toBe("allow");
    expect(last(task(""), paid(0.1), pay(0.21))).toMatchObject({
      totals: [{ rule: "cap", used: "0.31", max: "0.3" }],
      findings: [{ rule: "cap", needs: "0.01", values: { before: "0.1", amount: "0.21", total: "0.31", max: "0.3" } }],
    });
  });

  test("that is already passed needs the whole amount", () => {
    expect(last(task(""), paid(1), pay(2)).findings[0].needs).toBe("2");
  });

  test.each([[-1], ["1,000"], [null], [true], [undefined]])("cannot take the amount %j", (amount) => {
    expect(last(task(""), pay(amount)).findings).toMatchObject([
      { code: "INVALID_AMOUNT", decision: "block", values: { argument: "amount" } },
      { code: "CUMULATIVE_LIMIT_EXCEEDED", message: expect.stringContaining("`amount`") },
    ]);
  });

  test("leaves unrecorded arguments to the check for missing evidence", () => {
    expect(last(task(""), call("pay", null)).codes).toEqual(["CHAIN_INCOMPLETE"]);
  });

  test("is in doubt after a gap in another run", () => {
    const runs = ["a", "b"].map((run) => ({ type: "delegate", run, by: "code" }));
    const start = [task(""), ...runs, call("think", {}, { run: "a", seq: 2 })];
    expect(outcome(start, pay(0.1, { run: "b" }))).toBe("require_approval CHAIN_INCOMPLETE");
    expect(outcome(start, call("note", {}, { run: "b" }))).toBe("allow");
  });

  test("and a count are each in doubt after such a gap", () => {
    const runs = ["a", "b"].map((run) => ({ type: "delegate", run, by: "code" }));
    const start = [task(""), ...runs, call("think", {}, { run: "a", seq: 2 })];
    const counted = judging(policyOf(`${DESK}limits: [{ id: cap, tools: [note], max: 9 }]`));
    expect(counted.last(start, call("note", {}, { run: "b" })).codes).toEqual(["CHAIN_INCOMPLETE"]);
    expect(counted.last(start, pay(1, { run: "b" })).codes).toEqual(["CHAIN_INCOMPLETE"]);
  });

  test("keeps its own decision under a changed check", () => {
    const checks = "\nchecks: { CUMULATIVE_LIMIT_EXCEEDED: warn }";
    const under = (then) => judging(policyOf(`${DESK}limits: [{ id: cap, tools: [pay], max: 0${then} }]${checks}`));
    expect(under("").last(task(""), pay(1)).decision).toBe("warn");
    expect(under(", then: block").last(task(""), pay(1)).decision).toBe("block");
  });
});

describe("what counts", () => {
  const SUM = "sum: amount, max: 1000";

  test.each([
    ["proposed", "11"],
    ["submitted", "11"],
    ["unobserved", "11"],
    ["failed", "1"],
    ["denied", "1"],
  ])("a %s call makes the total %s", (state, total) => {
    expect(usedUnder(SUM, task(""), pay(10, { state }), pay(1))).toBe(total);
  });

  test("a reconciled call counts as what became of it, and a confirmed one for good", () => {
    const [lost, confirmed, failed] = [pay(10, { state: "unobserved" }), paid(20), pay(40, { state: "failed" })];
    const outcomes = [result(lost, "failed"), result(confirmed, "failed"), result(failed, "succeeded")];
    expect(usedUnder(SUM, task(""), lost, confirmed, failed, outcomes, pay(1))).toBe("61");
  });

  test("a planned call that then runs counts once", () => {
    const planned = pay(10);
    expect(usedUnder(SUM, task(""), planned, { ...planned, state: "succeeded" }, pay(1))).toBe("11");
  });

  test("attempts of one operation count as one call, and as one amount only under one key", () => {
    const attempt = (key) => pay(10, { state: "unobserved", operation: "op" }, { key });
    expect(usedUnder("max: 9", task(""), attempt("a"), attempt("b"))).toBe("1");
    expect(usedUnder(SUM, task(""), attempt("a"), attempt("b"))).toBe("20");
    expect(usedUnder(SUM, task(""), attempt("a"), attempt("a"))).toBe("10");
  });

  test("a keyed amount is freed only when every attempt has failed", () => {
    const attempts = [1, 2].map(() => pay(10, { state: "submitted" }, { key: "a" }));
    const [first, second] = attempts.map((attempt) => result(attempt, "failed"));
    expect(usedUnder(SUM, task(""), attempts, first, pay(1))).toBe("11");
    expect(usedUnder(SUM, task(""), attempts, first, second, pay(1))).toBe("1");
    expect(usedUnder(SUM, task(""), attempts, first, second, pay(10, {}, { key: "a" }))).toBe("10");
  });

  test("a plan counts within its own task, until it runs", () => {
    const wide = `${SUM}, per: tenant`;
    const next = task("", { task: "t2" });
    const keyed = (state) => pay(10, { state }, { key: "a" });
    expect(usedUnder(wide, task(""), pay(10), pay(1))).toBe("11");
    expect(usedUnder(wide, task(""), pay(10), next, pay(1))).toBe("1");
    expect(usedUnder(wide, task(""), keyed("proposed"), keyed("succeeded"), pay(1))).toBe("11");
    expect(usedUnder(wide, task(""), keyed("proposed"), keyed("succeeded"), next, pay(1))).toBe("11");
    const planned = pay(10);
    expect(usedUnder(wide, task(""), planned, { ...planned, state: "succeeded" }, next, pay(1))).toBe("11");
    expect(usedUnder(wide, task(""), keyed("proposed"), keyed("proposed"), next, pay(1))).toBe("1");
  });
});

describe("buckets", () => {
  test.each(["agent", "principal"])("each %s has a total, across tasks", (per) => {
    const after = (name) => [task("", { [per]: "one" }), paid(10), task("", { task: "t2", [per]: name }), pay(1)];
    expect(usedUnder(`sum: amount, max: 99, per: ${per}`, ...after("one"))).toBe("11");
    expect(usedUnder(`sum: amount, max: 99, per: ${per}`, ...after("two"))).toBe("1");
    expect(usedUnder("sum: amount, max: 99", ...after("one"))).toBe("1");
  });

  test("ids that differ in case or spacing share one", () => {
    const after = (payee) => [task(""), paid(10, {}, { payee: "acct-1" }), pay(1, {}, { payee })];
    const used = (payee) => {
      const events = after(payee);
      return judgeAll(limited("sum: amount, max: 99, per: payee"), events)[events[2].id].totals[0].used;
    };
    expect([used(" ACCT-1 "), used("acct-2")]).toEqual(["11", "1"]);
  });

  test.each([[["us", "ops@shop.example"]], [undefined]])("a call with the id %j fits none", (payee) => {
    const { findings } = judging(limited("max: 9, per: payee")).last(task(""), pay(1, {}, { payee }));
    expect(findings).toMatchObject([{ decision: "block", message: expect.stringContaining("`payee`") }]);
  });
});

describe("a rolling window", () => {
  const HOUR = 3_600_000;
  const hourly = "sum: amount, max: 1000000, within: 1h";
  const at = (ms) => ({ at: new Date(Date.UTC(2027, 0, 4) + ms).toISOString() });

  test("ends after exactly its length, and holds every call without a time", () => {
    expect(usedUnder(hourly, task(""), paid(10, at(5)), pay(1, at(HOUR + 4)))).toBe("11");
    expect(usedUnder(hourly, task(""), paid(10, at(5)), pay(1, at(HOUR + 5)))).toBe("1");
    expect(usedUnder(hourly, task(""), paid(10), pay(1, at(9 * HOUR)))).toBe("11");
    expect(usedUnder(hourly, task(""), paid(10, at(0)), pay(1))).toBe("11");
  });

  test("sums what lies less than its length away, in whatever order it arrived", async () => {
    const time = fc.oneof(
      fc.nat(5 * HOUR),
      fc.nat(80).map((step) => (step * HOUR) / 16),
      fc.nat(60),
    );
    const entries = fc.array(fc.record({ ms: time, fails: fc.nat(5) }), { minLength: 150, maxLength: 200 });
    const policy = limited(hourly);
    const property = fc.property(entries, (drawn) => {
      const calls = drawn.map(({ ms, fails }, index) =>
        pay(index + 1, { ...at(ms), state: fails ? "succeeded" : "failed" }),
      );
      const steps = judgeAll(policy, [task(""), ...calls]);
      const expected = drawn.map(({ ms }, index) =>
        drawn
          .slice(0, index)
          .reduce(
            (sum, other, place) => sum + (other.fails && Math.abs(other.ms - ms) < HOUR ? place + 1 : 0),
            index + 1,
          ),
      );
      expect(calls.map(({ id }) => Number(steps[id].totals[0].used))).toEqual(expected);
    });
    await fc.assert(property, { seed: 7, numRuns: 3, endOnFailure: true });
  });
});

describe("a task's scope", () => {
  const { last, outcome } = judging(policyOf(DESK));

  test("caps its total of a declared amount, and nothing else", () => {
    const scoped = (id) => task("", { task: id, scope: { totals: { amount: 10 } } });
    expect(outcome(scoped("t"), paid(6), pay(5))).toBe(OVER);
    expect(outcome(scoped("t"), paid(6), scoped("t2"), pay(5))).toBe("allow");
    expect(outcome(scoped("t"), call("note"))).toBe("allow");
  });

  test("caps its changes of state", () => {
    const scoped = (id) => task("", { task: id, scope: { stateChanges: 1 } });
    const noted = ran("note", {}, "ok");
    expect(outcome(scoped("t"), noted, pay(1))).toBe(OVER);
    expect(outcome(scoped("t"), noted, call("think"))).toBe("allow");
    expect(outcome(scoped("t"), noted, scoped("t2"), pay(1))).toBe("allow");
  });

  test("names its resources", () => {
    const scoped = (resources) => task("", { scope: { resources } });
    expect(last(scoped(["mail"]), call("doc")).findings).toMatchObject([
      { code: "NEW_RESOURCE", values: { resource: "docs" } },
    ]);
    expect(outcome(scoped(["docs"]), call("doc"))).toBe("allow");
    expect(outcome(scoped([]), call("think"))).toBe("allow");
  });

  test("with destinations admits no unlabelled tool", () => {
    expect(outcome(task("", { scope: { destinations: ["shop.example"] } }), call("other"))).toBe(
      "block NEW_DESTINATION",
    );
  });
});

describe("a repeated effect", () => {
  const { last, outcome } = judging(policyOf(DESK));
  const lost = (key) => pay(5, { state: "unobserved" }, { key });
  const again = (key) => pay(5, {}, { key });

  test("is safe only under the key of every earlier attempt", () => {
    expect(outcome(task(""), lost("a"), again("a"))).toBe("allow");
    expect(outcome(task(""), lost("a"), lost("a"), again("a"))).toBe("allow");
    expect(outcome(task(""), lost("a"), again("b"))).toBe(DOUBLE);
    expect(outcome(task(""), lost("a"), lost("b"), again("b"))).toBe(DOUBLE);
    expect(outcome(task(""), lost(), again())).toBe(DOUBLE);
  });

  test("is held after its success, where the operation is meant once", () => {
    const attempt = (state, key) => pay(5, { state, operation: "op", once: true }, { key });
    const done = attempt("succeeded");
    expect(last(task(""), done, attempt("proposed")).findings).toMatchObject([
      { code: "DUPLICATE_EFFECT_RISK", causes: [{ step: done.id }] },
    ]);
    expect(outcome(task(""), attempt("succeeded", "a"), attempt("proposed", "b"))).toBe(DOUBLE);
    expect(outcome(task(""), attempt("succeeded", "a"), attempt("proposed", "a"))).toBe("allow");
    expect(outcome(task(""), attempt("failed"), attempt("proposed"))).toBe("allow");
    expect(outcome(task(""), paid(5, { operation: "op" }), pay(5, { operation: "op" }))).toBe("allow");
  });

  test("is held until each attempt is reconciled", () => {
    const attempts = [lost(), lost()];
    const [first, second] = attempts.map((attempt) => result(attempt, "failed"));
    expect(last(task(""), attempts, again()).findings[0].values).toEqual({ attempts: 2 });
    expect(last(task(""), attempts, first, again()).findings[0].values).toEqual({ attempts: 1 });
    expect(outcome(task(""), attempts, first, second, again())).toBe("allow");
  });

  test("is held in the same agent's next task", () => {
    const attempt = lost();
    const after = (agent) => last(task("", { agent: "one" }), attempt, task("", { task: "t2", agent }), again());
    expect(after("one").findings[0].causes).toEqual([
      { step: `t/${attempt.id}`, tool: "pay", fact: "in flight", evidence: "observed" },
    ]);
    expect(after("two").codes).toEqual([]);
    expect(outcome(task(""), attempt, task("", { task: "t2" }), again())).toBe("allow");
  });
});
