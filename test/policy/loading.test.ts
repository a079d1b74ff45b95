import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { policyJsonSchema } from "../../scripts/write-schema.ts";
import { DESK } from "../support/chain.ts";
import { cli, ROOT, tempFolder } from "../support/cli.ts";
import { example, load } from "./support.ts";

const PAY = "tools:\n  pay: { effect: pay, to: [payee], ids: [payee], amounts: [amount] }\n";
const rule = (expression, more = "") =>
  `${PAY}rules:\n  - ruleId: big\n    when: { expression: ${expression} }\n    then: { decision: block }\n${more}`;

describe("a fault is named with its place and the likely spelling", () => {
  test.each([
    ["a key", `${PAY}limts: []`, /^p1.yaml:3:1: unknown key "limts"; did you mean "limits"\?$/],
    ["a tool's key", "tools:\n  a: { effect: read, retruns: [private] }", /:2:\d+: .*"retruns".*"returns"/],
    ["an effect", "tools:\n  a: { effect: raed }", /:2:\d+: .*"raed".*"read"/],
    ["a label", "tools:\n  a: { effect: read, returns: [privat] }", /:2:\d+: .*"privat".*"private"/],
    ["a decision", `${PAY}limits:\n  - { tools: [pay], max: 1, then: aprove }`, /:4:\d+: .*"aprove".*require_approval/],
    ["a check", `${PAY}checks: { LETHAL_TRIFECTO: warn }`, /:3:\d+: .*"LETHAL_TRIFECTA"/],
    ["a limit's tool", `${PAY}limits:\n  - { tools: [pya], max: 1 }`, /:4:\d+: .*"pya".*"pay"/],
    ["a limit's amount", `${PAY}limits:\n  - { tools: [pay], sum: amont, max: 1 }`, /:4:\d+: .*"amont".*"amount"/],
    ["a limit's owner", `${PAY}limits:\n  - { tools: [pay], per: agnet, max: 1 }`, /:4:\d+: .*"agnet".*"agent"/],
    ["a window without a unit", `${PAY}limits:\n  - { tools: [pay], within: 24, max: 1 }`, /:4:\d+: .*needs a unit/],
    ["a thousands separator", `${PAY}limits:\n  - { tools: [pay], max: "4,000" }`, /:4:\d+: .*plain number/],
    [
      "a rule's field",
      rule('{ ">": [{ var: context.run.tools.pay.numericSums.ammount }, 5] }'),
      /:5:\d+: rule "big": .*"ammount".*did you mean "amount"/,
    ],
    ["a rule's fact", rule('{ ">": [{ var: context.run.tools.pay.cals }, 5] }'), /rule "big": .*"calls"/],
    ["a rule's tool", rule('{ ">": [{ var: context.run.tools.pey.calls }, 5] }'), /rule "big": .*"pey".*"pay"/],
    ["a tool that a rule tests for", rule('{ "==": [{ var: context.action.tool }, pey] }'), /"pey".*"pay"/],
    ["an operator that is never reached", rule("{ or: [true, { an: [1] }] }"), /unknown operator "an"/],
    ["two operators in one object", rule('{ "!": true, "!!": true }'), /one operator, not 2/],
    ["a path written as text", rule('{ "==": [context.action.tool, pay] }'), /is text here/],
    ["a path with no value there", rule("{ var: context.action.args.x }", "    interceptionPoint: input"), /at input/],
    ["a tool labelled twice", `${PAY}  pay: { effect: read }`, /:3:3: "pay" is given twice; it is also on line 2/],
    ["a wildcard in a domain", "internal: [corp.*]", /:1:\d+: .*cannot hold "\*"/],
    ["an agent's tool", `${PAY}agents: { a: { tools: [pya] } }`, /agent "a": .*"pya".*"pay"/],
    ["a sub-agent", `${PAY}agents: { billing: { delegatesTo: [biling] } }`, /"biling".*"billing"/],
    ["an intent's total", `${PAY}intents: { i: { totals: { amont: 5 } } }`, /intent "i": .*"amont".*"amount"/],
    ["a class", "destinations: { partners: [a.example] }\nintents: { i: { destinations: [partner] } }", /"partners"/],
    ["33 ids", `tools: { a: { effect: read, ids: [${Array.from({ length: 33 }, (_, n) => `f${n}`)}] } }`, /at most 32/],
    ["tabs", "tools:\n\ta: { effect: read }", /:2:1: .*[Tt]abs/],
    ["a Markdown fence", `\`\`\`yaml\n${PAY}\`\`\``, /:1:1: .*Markdown fence/],
    ["a no-break space", `version:\u00a01\n${PAY}`, /:1:1: .*no-break/],
    ["a comment of another language", '// ours\n{ "version": 1,\n"tools": {} }', /:1:1: a comment starts with #/],
    ["names without brackets", "tools:\n  a:\n    effect: send\n    to: to, cc", /:4:5: tools.a.to is several names/],
    ["typographic quotes", "tools: { a: { effect: send, to: [“to”] } }", /tools.a.to\[0\] is in typographic quotes/],
    ["them around a glob", "tools: { a: { effect: read, when: [{ args: { p: “*.pem” } }] } }", /typographic quotes/],
    ["a stray space", 'tools: { a: { effect: send, to: ["cc "] } }', /starts or ends with a space/],
    ["an empty file", "# nothing yet\n", /the policy is empty/],
    ["a list", "- a", /a policy is a map/],
    ["a second document", `${PAY}---\n${PAY}`, /a file holds one policy/],
  ])("%s", (_, text, message) => {
    expect(() => load(text)).toThrow(message);
  });

  test("every fault is listed at once, in the order of the lines", () => {
    expect(() => load("tols: {}\ninternl: []")).toThrow(/^p1.yaml:1:1: .*"tools".*\np1.yaml:2:1: .*"internal".*$/);
  });
});

describe("files combine", () => {
  test("one may refer to what another defines, and a repeat is harmless", () => {
    const limit = "limits: [{ id: most, tools: [pay], sum: amount, max: 9 }]\n";
    expect(load(limit, PAY, PAY + limit)).toEqual(load(PAY + limit));
  });

  test("a conflict names both places", () => {
    expect(() => load(PAY, "tools:\n\n  pay: { effect: read }")).toThrow(
      'p2.yaml:3:3: tool "pay" conflicts with its definition at p1.yaml:2:3',
    );
  });
});

describe("check", () => {
  test.each([
    ["as it is", DESK],
    ["with a byte-order mark and CRLF", `\uFEFF${DESK.replaceAll("\n", "\r\n")}`],
    ["as JSON indented with tabs", JSON.stringify(parse(DESK), null, "\t")],
  ])("accepts a policy %s", async (_, text) => {
    const cwd = tempFolder({ "chainbrake.yaml": text });
    const stdout = "chainbrake.yaml: valid, with 15 tools.\n";
    expect(await cli(["check"], { cwd })).toEqual({ code: 0, stdout, stderr: "" });
  });

  test.each([
    ["broken.yaml", /^chainbrake: broken.yaml:1:1: unknown key "tols"; did you mean "tools"\?\n$/],
    ["absent.yaml", /^chainbrake: absent.yaml: cannot be read: no such file or directory\n$/],
    ["wide.yaml", /^chainbrake: wide.yaml: .*save it as UTF-8\n$/],
  ])("refuses %s with one line", async (name, message) => {
    const cwd = tempFolder({ "broken.yaml": "tols: {}", "wide.yaml": Buffer.from(`\uFEFF${PAY}`, "utf16le") });
    expect(await cli(["check", "--policy", name], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });
});

describe("the JSON Schema", () => {
  const published = JSON.parse(readFileSync(join(ROOT, "schema/policy.schema.json"), "utf8"));

  test("is up to date: run node scripts/write-schema.ts", () => {
    expect(published).toEqual(JSON.parse(JSON.stringify(policyJsonSchema)));
  });

  test("accepts what the loader accepts, and refuses a misspelt key", () => {
    const validate = new Ajv({ strict: false }).compile(published);
    for (const text of [DESK, example("agents"), example("screening")]) expect(validate(parse(text))).toBe(true);
    expect(validate({ tools: { a: { effect: "read", retruns: [] } } })).toBe(false);
  });
});

test.each(["policy", "rules", "reach"])("the policies in docs/%s.md load", (page) => {
  const text = readFileSync(join(ROOT, `docs/${page}.md`), "utf8");
  const blocks = Array.from(text.matchAll(/```yaml\n(.*?)```/gs), (match) => match[1]);
  expect(Object.keys(load(...blocks).tools)).not.toHaveLength(0);
});
