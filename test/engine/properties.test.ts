import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stops } from "../../src/engine/index.ts";
import { DECISIONS } from "../../src/policy/types.ts";
import { judgeAll, policyOf } from "../support/chain.ts";
import { expectedCodes, POLICY, TOOLS } from "./oracle.ts";

const policy = policyOf(POLICY);
const RUNS = { seed: 20270104, numRuns: 1500 };
const START = Date.parse("2027-01-04T10:00:00Z");

const person = fc.constantFrom("ops@shop.example", "named@far.example", "a@far.example", "b@far.example");
const move = fc.record({
  kind: fc.constantFrom("call", "call", "call", "call", "call", "result", "result", "delegate", "task"),
  pick: fc.nat(50),
  tool: fc.constantFrom(...Object.keys(TOOLS), "pay", "pay", "mail"),
  from: person,
  to: person,
  amount: fc.constantFrom(0.1, 19.9, 20, 45),
  key: fc.constantFrom(undefined, "k1", "k2"),
  minutes: fc.constantFrom(0, 0, 1, 30, 60),
  state: fc.constantFrom("submitted", "submitted", "submitted", "proposed", "denied"),
  outcome: fc.constantFrom("succeeded", "succeeded", "succeeded", "failed", "unobserved"),
  shown: fc.constantFrom("item", "item", "item", "nothing", "unrecorded"),
  answered: fc.boolean(),
});

function toEvents(moves) {
  const events = [];
  let [task, runs, open, now] = ["", [], [], START];
  const start = (id) => {
    [task, runs, open] = [id, ["main"], []];
    events.push({ type: "task", task, agent: "desk", prompt: "Write to named@far.example" });
  };
  const answer = (id, { outcome, shown, from, to }) => {
    const output = { item: { from, to }, nothing: null, unrecorded: undefined }[shown];
    events.push({ type: "result", task, id, state: outcome, output });
    if (outcome !== "unobserved") open = open.filter((other) => other !== id);
  };
  start("t");
  for (const [index, step] of moves.entries()) {
    const { kind, pick, tool, to, amount, key, state } = step;
    const run = runs[pick % runs.length];
    if (kind === "task" && pick % 3 === 0) start(`t${index}`);
    if (kind === "result" && open.length > 0) answer(open[pick % open.length], step);
    if (kind === "delegate") {
      const tools = pick % 4 === 0 ? ["doc", "mail"] : undefined;
      events.push({
        type: "delegate",
        task,
        run: `r${index}`,
        parent: run,
        by: step.answered ? "model" : "code",
        tools,
      });
      runs.push(`r${index}`);
    }
    if (kind !== "call") continue;
    // A keyed call keeps its first attempt's time, so the clock stands still while any key is in use.
    if (!events.some((event) => event.task === task && event.args?.key)) now += step.minutes * 60_000;
    const args = { mail: { to, text: "news" }, pay: { to, amount, key: key && `${task}-${key}` } }[tool] ?? {};
    events.push({ type: "call", task, id: `c${index}`, run, tool, args, state, at: new Date(now).toISOString() });
    if (state !== "submitted") continue;
    open.push(`c${index}`);
    if (step.answered) answer(`c${index}`, step);
  }
  return events;
}

const chains = fc.array(move, { minLength: 5, maxLength: 40, size: "max" }).map(toEvents);
const callsOf = (events) => events.filter(({ type }) => type === "call");
const rank = ({ decision }) => DECISIONS.indexOf(decision);

test("the engine agrees with the design read literally", async () => {
  const seen = new Set();
  await fc.assert(
    fc.property(chains, (events) => {
      const steps = judgeAll(policy, events);
      for (const call of callsOf(events)) {
        const expected = expectedCodes(call, events.slice(0, events.indexOf(call)));
        expect(steps[call.id].codes.toSorted(), call.id).toEqual(expected);
        for (const code of expected) seen.add(code);
      }
    }),
    RUNS,
  );
  expect(seen.size).toBe(9);
});

test("a run's observed labels never shrink", async () => {
  await fc.assert(
    fc.property(chains, (events) => {
      const steps = judgeAll(policy, events);
      const held = new Map();
      for (const { id, task, run } of callsOf(events)) {
        const observed = steps[id].lineage.filter(({ evidence }) => evidence === "observed").map(({ fact }) => fact);
        expect(observed).toEqual(expect.arrayContaining(held.get(`${task} ${run}`) ?? []));
        held.set(`${task} ${run}`, observed);
      }
    }),
    RUNS,
  );
});

const LOSSES = {
  output: (event) => (event.type === "result" ? [{ ...event, output: undefined }] : [event]),
  result: (event) => (event.type === "result" ? [] : [event]),
  arguments: (event) => (event.type === "call" ? [{ ...event, args: null }] : [event]),
  declaration: (event) => (event.type === "task" || event.type === "delegate" ? [] : [event]),
};

test.each(Object.keys(LOSSES))("a lost %s never lets a stopped effect through", async (loss) => {
  await fc.assert(
    fc.property(chains, fc.nat(), (events, pick) => {
      const whole = judgeAll(policy, events);
      const lost = events[pick % events.length];
      const damaged = judgeAll(
        policy,
        events.flatMap((event) => (event === lost ? LOSSES[loss](event) : [event])),
      );
      for (const { id, tool, task } of callsOf(events)) {
        // The rule can be switched off by a larger amount, and a lost task takes its totals with it.
        const findings = whole[id].findings.filter(({ code }) => code !== "spree");
        if (TOOLS[tool].effect === "read" || task !== lost.task || !findings.some(({ decision }) => stops(decision)))
          continue;
        expect(stops(damaged[id].decision), id).toBe(true);
      }
    }),
    RUNS,
  );
});

test("an unobserved payment counts as one that succeeded, never as one that failed", async () => {
  const settle = (events, state) => {
    const payments = new Set(
      callsOf(events)
        .filter(({ tool }) => tool === "pay")
        .map(({ id }) => id),
    );
    return events.map((event) => (event.type === "result" && payments.has(event.id) ? { ...event, state } : event));
  };
  let differed = 0;
  await fc.assert(
    fc.property(chains, (events) => {
      const [unobserved, succeeded, failed] = ["unobserved", "succeeded", "failed"].map((state) =>
        judgeAll(policy, settle(events, state)),
      );
      for (const { id } of callsOf(events)) {
        expect(unobserved[id].totals).toEqual(succeeded[id].totals);
        expect(rank(unobserved[id])).toBeGreaterThanOrEqual(rank(succeeded[id]));
        if (rank(unobserved[id]) > rank(failed[id])) differed++;
      }
    }),
    RUNS,
  );
  expect(differed).toBeGreaterThan(0);
});

test("a window's total is exact, however many calls it holds and in whatever order they come", async () => {
  const payment = fc.record({
    ms: fc.integer({ min: 0, max: 3 * 3_600_000 }),
    cents: fc.nat(9999),
    fails: fc.boolean(),
  });
  await fc.assert(
    fc.property(fc.array(payment, { minLength: 200, maxLength: 400 }), (payments) => {
      const calls = payments.map(({ ms, cents, fails }, index) => ({
        type: "call",
        id: `c${index}`,
        tool: "pay",
        args: { to: "ops@shop.example", amount: cents / 100 },
        at: new Date(START + ms).toISOString(),
        state: fails ? "failed" : "succeeded",
      }));
      const steps = judgeAll(policy, [{ type: "task", task: "t" }, ...calls]);
      for (const [index, { ms, cents }] of payments.entries()) {
        const near = payments.slice(0, index).filter((other) => !other.fails && Math.abs(other.ms - ms) < 3_600_000);
        expect(Number(steps[`c${index}`].totals[0].used)).toBe(
          near.reduce((sum, other) => sum + other.cents, cents) / 100,
        );
      }
    }),
    { ...RUNS, numRuns: 20 },
  );
});
