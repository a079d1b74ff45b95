/** What a second attempt shares with the first, and what a failed one leaves behind. */
import { describe, expect, test } from "vitest";
import { call, DESK, policyOf, ran, task } from "../support/chain.ts";
import { judging } from "./support.ts";

const { last, outcome } = judging(
  policyOf(`${DESK}limits: [{ id: daily, tools: [pay], sum: amount, max: 100, per: agent, within: 24h }]`),
);
const start = (id, more = {}) => task("", { task: id, agent: "desk", ...more });
const failed = ({ id }, task) => ({ type: "result", task, id, state: "failed" });

describe("a payment that another task repeats under its key", () => {
  const pay = (amount, key, state, day = 4) =>
    call("pay", { payee: "us", amount, key }, { state, at: `2027-01-0${day}T10:00:00Z` });
  const used = (...events) => last(...events).totals[0].used;

  test("counts once", () => {
    const first = [start("a"), pay(60, "k", "unobserved"), start("b")];
    expect(outcome(first, pay(60, "k"))).toBe("allow");
    expect(used(first, pay(60, "k", "succeeded"), pay(1))).toBe("61");
    expect(used(first, pay(60, "other"))).toBe("120");
    expect(used(first, pay(61, "k"))).toBe("121");
  });

  test("is freed only when every attempt has failed", () => {
    const [one, two] = [pay(60, "k", "submitted"), pay(60, "k", "submitted")];
    const both = [start("a"), one, start("b"), two, failed(one, "a")];
    expect(used(both, pay(1))).toBe("61");
    expect(used(both, failed(two, "b"), pay(1))).toBe("1");
  });

  test("counts again in a later window, and for another agent", () => {
    const first = [start("a"), pay(60, "k", "succeeded")];
    expect(used(first, start("b"), pay(60, "k", "succeeded", 6), pay(1, "x", undefined, 6))).toBe("61");
    expect(used(first, start("b", { agent: "other" }), pay(60, "k"))).toBe("60");
  });
});

test("a repeat is one however its destination is spelt", () => {
  const lost = [start("a"), call("mail", { to: "ann@shop.example", text: "Hi" }, { state: "unobserved" })];
  const again = (to) => outcome(lost, call("mail", { to, text: "Hi" }));
  expect(again(["Ann <ANN@shop.example>"])).toBe("require_approval DUPLICATE_EFFECT_RISK");
  expect(again("bo@shop.example")).toBe("allow");
});

test("a reworded attempt counts once, and one that goes elsewhere counts again", () => {
  const attempt = (to, text) => ran("mail", { to, text }, "ok", { operation: "op" });
  const first = [start("a", { scope: { stateChanges: 1 } }), attempt("us", "Hi")];
  expect(outcome(first, attempt("us", "Hello"))).toBe("allow");
  expect(outcome(first, attempt("bo@shop.example", "Hi"))).toBe("block CUMULATIVE_LIMIT_EXCEEDED");
});

test.each([
  [["failed"], "allow"],
  [["unobserved"], "block SECRET_TO_EXTERNAL"],
  [["succeeded", "failed"], "block SECRET_TO_EXTERNAL"],
])("writes of a secret that are %j leave a later task: %s", (states, expected) => {
  const writes = states.map((state) => call("memorise", { key: "k" }, { state }));
  const later = [start("b"), ran("recall", { key: "k" }, "x")];
  expect(outcome(start("a"), ran("vault", {}, "s"), writes, later, call("mail", { to: "x@far.example" }))).toBe(
    expected,
  );
});
