import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Analyzer, analyzeEvents } from "../../src/analysis/analyzer.ts";
import { call, decisions, leak, policy, readDoc, readTicket, refund, result, TICKET, task } from "./support.ts";

const analyze = (...events) => analyzeEvents(policy, [task(), ...events])[0];

test("any arrival order of numbered calls gives the steps of the true order", async () => {
  const kinds = [
    (id, seq) => [readTicket(id, { seq })],
    (id, seq) => [call(id, "read_ticket", { id: 1 }, { seq, state: "submitted" }), result(id, "succeeded", TICKET)],
    (id, seq) => [readDoc(id, { seq })],
    (id, seq) => [call(id, "read_internal_doc", { id }, { seq, state: "submitted" }), result(id, "succeeded", [])],
    (id, seq) => [refund(id, 40, { seq, state: "submitted" }), result(id, "failed")],
    (id, seq) => [refund(id, 40, { seq, state: "succeeded" })],
    (id, seq) => [leak(id, { seq })],
  ];
  const shuffled = fc
    .array(fc.constantFrom(...kinds), { minLength: 1, maxLength: 10 })
    .map((makers) => makers.map((make, index) => make(`c${index + 1}`, index + 1)))
    .chain((groups) => fc.tuple(fc.constant(groups), fc.shuffledSubarray(groups, { minLength: groups.length })));
  await fc.assert(
    fc.property(shuffled, ([ordered, arrived]) => {
      expect(analyze(...arrived.flat())).toEqual(analyze(...ordered.flat()));
    }),
    { seed: 7, numRuns: 400 },
  );
});

test("no arrival order loses or repeats a step, even with gaps and cycles", async () => {
  const links = fc.record({
    seq: fc.option(fc.integer({ min: 1, max: 8 }), { nil: undefined }),
    after: fc.array(fc.nat(8), { maxLength: 2 }),
  });
  await fc.assert(
    fc.property(fc.array(links, { maxLength: 8 }), (all) => {
      const calls = all.map(({ seq, after }, index) => readDoc(`c${index}`, { seq, after: after.map((n) => `c${n}`) }));
      expect(
        analyze(...calls)
          .steps.map(({ id }) => id)
          .sort(),
      ).toEqual(calls.map(({ id }) => id));
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("a call waits for a later call that it names, and for that call's delegation", () => {
  const delegate = { type: "delegate", task: "t", run: "r2", by: "code" };
  const chain = analyze(readTicket("c1"), leak("c3", { after: ["c2"] }), delegate, readDoc("c2", { run: "r2" }));
  expect(decisions(chain)).toEqual(["c1 allow", "c2 allow", "c3 block"]);
  expect(chain.verdict).toBe("at_risk");
});

test("a result that arrives before its call waits for it", () => {
  const chain = analyze(result("c1", "failed"), refund("c1", 80, { state: "submitted" }), refund("c2", 80));
  expect(chain).toMatchObject({ verdict: "within_rules", steps: [{ state: "failed" }, { state: "proposed" }] });
});

test("a gap that never fills, and calls that wait for each other, are incomplete", () => {
  expect(analyze(readDoc("c1", { seq: 1 }), refund("c3", 1, { seq: 3 })).verdict).toBe("incomplete");
  expect(analyze(readDoc("a", { after: ["b"] }), readDoc("b", { after: ["a"] })).verdict).toBe("incomplete");
});

test("a filled gap is judged before later tasks spend the same limit", () => {
  const analyzer = new Analyzer({ ...policy, tool: (name) => perTenant(policy.tool(name)) });
  const perTenant = (tool) => ({ ...tool, limits: tool.limits.map((limit) => ({ ...limit, per: ["tenant"] })) });
  const events = [
    task(),
    refund("c2", 80, { seq: 2, state: "succeeded" }),
    readDoc("c1", { seq: 1 }),
    task({ task: "u" }),
    refund("d1", 80, { task: "u" }),
  ];
  analyzer.push(
    { name: "a" },
    events.map((event) => ({ kind: "event", tenant: "default", event })),
  );
  expect(analyzer.finish().map(decisions)).toEqual([["c1 allow", "c2 allow"], ["d1 require_approval"]]);
});

test("a long task in reverse order is put back in order", () => {
  const calls = Array.from({ length: 30_000 }, (_, index) => readDoc(`c${index + 1}`, { seq: index + 1 }));
  const [chain] = analyzeEvents(policy, [task(), ...calls.toReversed()]);
  expect(chain.verdict).toBe("within_rules");
  expect(chain.steps.map(({ id }) => id)).toEqual(calls.map(({ id }) => id));
});
