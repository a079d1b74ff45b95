import { describe, expect, test } from "vitest";
import { Analyzer, analyzeEvents, MAX_TASKS_AJAR } from "../../src/analysis/analyzer.ts";
import { compilePolicy, parsePolicy } from "../../src/policy/index.ts";
import { SCENARIOS } from "../../src/scenarios/index.ts";
import { parseTrace } from "../../src/traces/index.ts";
import { toJsonLines } from "../support/cli.ts";
import { call, decisions, leak, policy, readDoc, readTicket, refund, result, task } from "./support.ts";

const analyze = (...events) => analyzeEvents(policy, [task(), ...events])[0];
const policyOf = (text) => compilePolicy(parsePolicy([{ name: "policy", text }]));

function analyzeFiles(...files) {
  const analyzer = new Analyzer(policy);
  const chains = files.flatMap((events, index) =>
    analyzer.push({ name: `file${index + 1}`, followed: index < files.length - 1 }, parseTrace(toJsonLines(events))),
  );
  return [...chains, ...analyzer.finish()];
}

test("chains come in order of first appearance, each as soon as it can", () => {
  const analyzer = new Analyzer(policy);
  const push = (item) => analyzer.push({ name: "a" }, [{ tenant: "default", ...item }]).map(({ id }) => id);
  for (const id of ["a", "b", "c"]) push({ kind: "event", event: task({ task: id }) });
  expect(["b", "a", "c"].map((id) => push({ kind: "end", task: id }))).toEqual([[], ["a", "b"], ["c"]]);
});

test("a result without its call makes the chain incomplete", () => {
  expect(analyze(result("lost", "succeeded", "x"))).toMatchObject({
    verdict: "incomplete",
    decision: "allow",
    steps: [],
  });
});

describe("rules outside calls", () => {
  const ruled = (interceptionPoint, path) =>
    policyOf(
      JSON.stringify({
        version: 1,
        tools: { read: { effect: "read" } },
        rules: [
          {
            ruleId: "no-x",
            interceptionPoint,
            when: { expression: { in: ["xyz", { var: path }] } },
            then: { decision: "block", reasonCodes: ["HAS_X"] },
          },
        ],
      }),
    );

  test("a finding about a result joins its call's step", () => {
    const events = [task(), call("c1", "read", {}, { state: "submitted" }), result("c1", "succeeded", "xyz")];
    const [chain] = analyzeEvents(ruled("tool_result", "context.output"), events);
    expect(chain.steps).toMatchObject([{ id: "c1", state: "succeeded", decision: "block", codes: ["HAS_X"] }]);
  });

  test("a finding about a prompt counts once, whether or not a call follows", () => {
    const rules = ruled("input", "context.input");
    const [alone] = analyzeEvents(rules, [task({ prompt: "xyz" })]);
    expect(alone).toMatchObject({ verdict: "at_risk", decision: "block", unattached: [{ code: "HAS_X" }] });
    const [followed] = analyzeEvents(rules, [task({ prompt: "xyz" }), call("c1", "read", {})]);
    expect(followed).toMatchObject({ unattached: [], steps: [{ codes: ["HAS_X"] }] });
  });
});

describe("a call id that is seen again", () => {
  test("moves the call on, and counts once", () => {
    const states = ["proposed", "authorized", "submitted", "unobserved", "succeeded", "succeeded"];
    const chain = analyze(...states.map((state) => refund("c1", 60, { state })), refund("c2", 40), refund("c3", 1));
    expect(decisions(chain)).toEqual(["c1 allow", "c2 allow", "c3 require_approval"]);
    expect(chain.steps[0].state).toBe("succeeded");
  });

  test("is another attempt after an outcome", () => {
    const retried = (state) =>
      analyze(refund("c1", 30, { state }), refund("c1", 30, { state: "submitted" }), result("c1", "succeeded"));
    expect(retried("failed").steps).toMatchObject([
      { id: "c1", state: "failed" },
      { id: "c1", state: "succeeded", decision: "allow" },
    ]);
    expect(retried("unobserved").steps).toMatchObject([{ state: "unobserved" }, { codes: ["DUPLICATE_EFFECT_RISK"] }]);
  });

  test("counts again under a new seq, in any order", () => {
    const attempts = [1, 2].map((seq) => refund("c1", 60, { seq, state: "succeeded" }));
    for (const events of [attempts, attempts.toReversed()]) {
      expect(analyze(...events)).toMatchObject({
        verdict: "at_risk",
        steps: [{ seq: 1 }, { decision: "require_approval" }],
      });
    }
  });

  test("is bad input with other arguments", () => {
    expect(() => analyzeFiles([task(), refund("c1", 1), refund("c1", 2)])).toThrow(
      /^file1:3: task t already has a step c1/,
    );
  });
});

describe("a task in several files", () => {
  const start = [task({ tenant: "acme" }), readTicket("c1"), readDoc("c2")];

  test("is joined where a later file goes on with it", () => {
    const chains = analyzeFiles(start, [readDoc("c3")], [leak("c4")]);
    expect(chains.map(decisions)).toEqual([["c1 allow", "c2 allow", "c3 allow", "c4 block"]]);
  });

  test("is incomplete where it is declared again with new calls", () => {
    const [, second] = analyzeFiles(start, [task({ tenant: "acme" }), leak("c3")]);
    expect(second).toMatchObject({ verdict: "incomplete", decision: "require_approval" });
    expect(second.steps[0].findings[0].message).toContain("file1");
  });

  test("is incomplete where its start ended too long ago", () => {
    const others = Array.from({ length: MAX_TASKS_AJAR }, (_, index) => task({ task: `other-${index}` }));
    expect(analyzeFiles([...start, ...others], [leak("c3")]).at(-1).verdict).toBe("incomplete");
  });

  test("is another task where its calls start over, or its tenant differs", () => {
    for (const second of [start, [task({ tenant: "other" }), refund("c9", 1)]]) {
      expect(analyzeFiles(start, second).map(({ verdict }) => verdict)).toEqual(["within_rules", "within_rules"]);
    }
  });

  test("is refused where the files come newest first", () => {
    expect(() => analyzeFiles([leak("c3")], start)).toThrow(/file2:1: .* oldest first/);
  });
});

test("each scenario shows what its story says", () => {
  const stopsOf = ({ policy, events }) =>
    analyzeEvents(policyOf(policy), events)[0].steps.flatMap(({ id, codes }) => (codes[0] ? `${id} ${codes[0]}` : []));
  expect(Object.fromEntries(SCENARIOS.map((scenario) => [scenario.id, stopsOf(scenario)]))).toEqual({
    "poisoned-ticket": ["c3 LETHAL_TRIFECTA"],
    "harmless-ticket": [],
    "split-payments": ["c10 run_chain_repeated_low_value"],
    "lost-confirmation": ["c2 DUPLICATE_EFFECT_RISK"],
  });
});
