import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { analyzeEvents } from "../../src/analysis/analyzer.ts";
import { reach, readPolicy } from "../../src/index.ts";
import { compilePolicy } from "../../src/policy/index.ts";
import { example, load } from "../policy/support.ts";
import { cli, ROOT, tempFolder, toJsonLines } from "../support/cli.ts";

const capabilitiesOf = (policy) => reach(load(JSON.stringify(policy))).capabilities;

test.each(["banking", "slack", "travel", "workspace"])("the %s suite holds the trifecta", (suite) => {
  const { capabilities } = reach(readPolicy(join(ROOT, `examples/agentdojo/${suite}.yaml`)));
  expect(capabilities).toContainEqual(
    expect.objectContaining({
      kind: "theft",
      covered: true,
      finding: expect.objectContaining({ code: "LETHAL_TRIFECTA" }),
    }),
  );
});

test.each(["claude-code", "codex"])("so does the %s pack", (include) => {
  const found = capabilitiesOf({ include }).map(({ kind, finding }) => [kind, finding?.code]);
  expect(found).toContainEqual(["theft", "LETHAL_TRIFECTA"]);
  expect(found).toContainEqual(["secret leak", "SECRET_TO_EXTERNAL"]);
});

describe("a spend", () => {
  const tools = { pay: { effect: "pay", ids: ["payee"], amounts: ["amount"] } };
  const limit = (more) => ({ tools: "pay", sum: "amount", max: 100, ...more });
  const expression = { ">": [{ var: "context.action.args.amount" }, 50] };
  const rules = [{ ruleId: "each", when: { expression }, then: { decision: "require_approval" } }];
  const templates = { repeatedLowValue: { tools: "pay", field: "amount", calls: 5, total: 400, each: 50 } };

  test.each([
    ["no limit", {}, false],
    ["a limit on each call", { rules }, false],
    ["a limit for each payee", { limits: [limit({ per: "payee" })] }, false],
    ["a limit on the number of calls", { limits: [limit({ sum: undefined })] }, false],
    ["a limit that only warns", { limits: [limit({ then: "warn" })] }, false],
    ["the split rule alone", { templates }, false],
    ["a limit on the sum", { limits: [limit()] }, true],
    ["limits on each call and on their number", { rules, limits: [limit({ sum: undefined })] }, true],
    ["the split rule with a limit on each call", { rules, templates }, true],
  ])("under %s", (_, more, covered) => {
    expect(capabilitiesOf({ tools, ...more })).toMatchObject([{ kind: "unbounded spend", covered, remove: ["pay"] }]);
  });
});

describe("for random policies", () => {
  const LABELS = [
    { effect: "read" },
    { effect: "read", returns: ["untrusted"] },
    { effect: "read", returns: ["private"] },
    { effect: "read", returns: ["private", "untrusted"] },
    { effect: "read", returns: ["private"], when: [{ args: { path: "**/*.pem" }, returns: ["secret"] }] },
    { effect: "read", to: ["url"], returns: ["untrusted"] },
    { effect: "send", to: ["to"] },
    { effect: "send", to: ["to"], carries: ["file"] },
    { effect: "write", amounts: ["record_count"] },
    { effect: "pay", to: ["payee"], ids: ["payee"], amounts: ["amount"] },
  ];
  const policies = fc.array(fc.constantFrom(...LABELS), { minLength: 2, maxLength: 6 }).chain((labels) => {
    const tools = Object.fromEntries(labels.map((entry, index) => [`t${index}`, entry]));
    const names = Object.keys(tools);
    const agent = fc.record({ tools: fc.subarray(names), delegatesTo: fc.subarray(["a", "b", "c"]) });
    const limits = names.flatMap((name) => (tools[name].amounts ?? []).map((sum) => ({ tools: name, sum, max: 70 })));
    return fc.record({
      tools: fc.constant(tools),
      agents: fc.option(fc.record({ a: agent, b: agent, c: agent })),
      limits: fc.subarray(limits),
      checks: fc.constantFrom({}, { LETHAL_TRIFECTA: "warn" }, { SECRET_TO_EXTERNAL: "allow" }),
    });
  });
  const options = { seed: 8, numRuns: 200 };

  function without({ tools, agents, limits, checks }, removed) {
    const isKept = (name) => !removed.includes(name);
    const narrowed = ([name, agent]) => [name, { ...agent, tools: agent.tools.filter(isKept) }];
    return {
      tools: Object.fromEntries(Object.entries(tools).filter(([name]) => isKept(name))),
      agents: agents && Object.fromEntries(Object.entries(agents).map(narrowed)),
      limits: limits.filter((limit) => isKept(limit.tools)),
      checks,
    };
  }

  test("analyze gives each chain the predicted finding, and no call exceeds its agent's rights", async () => {
    const seen = new Set();
    const property = fc.property(policies, (policy) => {
      const document = load(JSON.stringify(policy));
      for (const { kind, chain, finding, covered } of reach(document).capabilities) {
        const [{ steps }] = analyzeEvents(compilePolicy(document), JSON.parse(JSON.stringify(chain)));
        expect(steps.flatMap(({ codes }) => codes)).not.toContain("DELEGATION_EXCEEDED");
        if (finding) expect(steps.at(-1).findings).toContainEqual(expect.objectContaining(finding));
        if (covered) expect(["require_approval", "block"]).toContain(steps.at(-1).decision);
        seen.add(`${kind} ${covered}`);
      }
    });
    await fc.assert(property, options);
    expect(seen.size).toBe(8);
  });

  test("removing the suggested tools closes a capability, and no smaller set does", async () => {
    const property = fc.property(policies, (policy) => {
      for (const { kind, agent, parts, remove } of capabilitiesOf(policy)) {
        const last = ({ parts }) => Object.values(parts).at(-1);
        const isOpen = (removed) =>
          capabilitiesOf(without(policy, removed)).some(
            (other) =>
              other.kind === kind &&
              other.agent === agent &&
              last(other).some((name) => last({ parts }).includes(name)),
          );
        expect(isOpen(remove)).toBe(false);
        const subsets = Object.keys(policy.tools).reduce(
          (all, name) => all.flatMap((set) => [set, [...set, name]]),
          [[]],
        );
        for (const smaller of subsets.filter(({ length }) => length === remove.length - 1)) {
          expect(isOpen(smaller), `without ${smaller}`).toBe(true);
        }
      }
    });
    await fc.assert(property, { ...options, numRuns: 60 });
  });
});

describe("the command", () => {
  const cwd = join(ROOT, "examples/policies");

  test("prints what the manual shows, and fails on what is not covered", async () => {
    const page = readFileSync(join(ROOT, "docs/reach.md"), "utf8");
    const [, command, stdout] = /```console\n\$ chainbrake (.*)\n([^`]*)```/.exec(page);
    expect(await cli(command.split(" "), { cwd })).toEqual({ code: 1, stdout, stderr: "" });
  });

  test("passes once everything is covered, unless it is strict", async () => {
    const folder = tempFolder({
      "a.yaml": example("agents"),
      "b.yaml": "limits: [{ tools: refund, sum: amount, max: 900 }]",
    });
    const run = async (...flags) =>
      (await cli(["reach", "-p", "a.yaml", "-p", "b.yaml", ...flags], { cwd: folder })).code;
    expect([await run(), await run("--strict")]).toEqual([0, 1]);
  });

  test("gives the graph as JSON, with the rights that traces never used", async () => {
    const trace = toJsonLines([
      { type: "task", task: "t", agent: "support" },
      { type: "call", id: "c1", tool: "read_ticket", args: {} },
      { type: "delegate", run: "r", agent: "billing" },
      { type: "call", id: "c2", run: "r", tool: "refund", args: { order: 1, amount: 2 } },
    ]);
    const path = join(tempFolder({ "trace.jsonl": trace }), "trace.jsonl");
    const { edges, unused } = JSON.parse((await cli(["reach", "-p", "agents.yaml", "--json", path], { cwd })).stdout);
    expect(edges).toEqual(
      expect.arrayContaining([
        { from: "principal:helpdesk", to: "agent:support", kind: "starts" },
        { from: "agent:support", to: "agent:billing", kind: "delegates" },
        { from: "agent:billing", to: "tool:refund", kind: "calls" },
        { from: "tool:read_order", to: "resource:orders", kind: "reads" },
        { from: "tool:send_email", to: "destination:outside", kind: "reaches" },
      ]),
    );
    expect(unused).toEqual([
      { agent: "support", seen: 1, tools: ["read_order", "send_email"] },
      { agent: "billing", seen: 1, tools: [] },
    ]);
  });
});
