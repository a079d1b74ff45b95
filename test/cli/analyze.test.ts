import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { call, leak, readDoc, readTicket, refund, task } from "../analysis/support.ts";
import { BIN, cli, fromJsonLines, ROOT, tempFolder, toJsonLines } from "../support/cli.ts";

const POLICY = readFileSync(join(ROOT, "examples/quickstart/policy.yaml"), "utf8");
const folderWith = (events) => tempFolder({ "chainbrake.yaml": POLICY, "t.jsonl": toJsonLines(events) });
const analyze = (events, flags = [], env = {}) =>
  cli(["analyze", ...flags, "t.jsonl"], { cwd: folderWith(events), env });
const attack = [task(), readTicket("c1"), readDoc("c2"), leak("c3")];
const tasks = (count) =>
  Array.from({ length: count }, (_, index) => [
    task({ task: `calm-${index}` }),
    readDoc("c1", { task: `calm-${index}` }),
  ]).flat();

test("warns of labels that check nothing, and changes no decision", async () => {
  const policy = `tools:
    wire: { effect: pay, to: [ibann] }
    post: { effect: send, to: [channel] }
    shout: { effect: send }
    page: { effect: send, to: [] }
    mail: { effect: send, to: [to, cc], carries: [attachment] }`;
  const calls = { wire: { iban: "x" }, post: { room: "x" }, mail: { to: "x", id: 1, attachments: [] } };
  const events = Object.entries(calls).map(([tool, args]) => ({ type: "call", id: tool, tool, args }));
  const cwd = tempFolder({ "chainbrake.yaml": policy, "t.jsonl": toJsonLines([task(), ...events]) });
  const { code, stderr } = await cli(["analyze", "t.jsonl"], { cwd });
  expect(code).toBe(0);
  expect(stderr.trim().split("\n")).toEqual([
    expect.stringContaining('shout sends but has no "to"'),
    expect.stringMatching(/wire .*"ibann".*Did you mean "iban"/),
    expect.stringMatching(/post .*"channel".*calls have: room/),
    expect.stringMatching(/mail .*"attachment".*Did you mean "attachments"/),
  ]);
  expect(await cli(["check"], { cwd })).toMatchObject({ code: 0, stderr: expect.stringContaining("shout sends") });
});

test("--agent gives its rights to tasks that name no agent, and to no other", async () => {
  const policy = "tools: { look: { effect: read } }\nagents: { desk: { tools: [look] } }";
  const events = [{ task: "a" }, { task: "b", agent: "other" }].flatMap((given) => [
    { type: "task", ...given },
    { type: "call", id: "c", tool: "look", args: {} },
  ]);
  const cwd = tempFolder({ "chainbrake.yaml": policy, "t.jsonl": toJsonLines(events) });
  const { stdout } = await cli(["analyze", "--json", "--agent", "desk", "t.jsonl"], { cwd });
  expect(fromJsonLines(stdout).map(({ steps }) => steps[0].decision)).toEqual(["allow", "block"]);
});

test("--json prints only chains, and metrics go elsewhere", async () => {
  const cwd = folderWith([
    ...attack,
    task({ task: "u" }),
    refund("c1", 5, { task: "u", state: "unobserved", seq: 2 }),
    ...tasks(2),
  ]);
  const { code, stdout, stderr } = await cli(["analyze", "--json", "--summary-json", "m.json", "t.jsonl"], { cwd });
  const chains = fromJsonLines(stdout);
  expect(code).toBe(1);
  expect(chains.map(({ verdict }) => verdict)).toEqual(["at_risk", "incomplete", "within_rules", "within_rules"]);
  expect(chains[0].steps[0]).toEqual({
    id: "c1",
    tool: "read_ticket",
    decision: "allow",
    codes: [],
    state: "succeeded",
  });
  expect(chains[0].steps[2].findings[0]).toMatchObject({
    code: "LETHAL_TRIFECTA",
    causes: [{ step: "c1" }, { step: "c2" }],
  });
  expect(stdout).not.toMatch(/"key"|48\.2M/);
  expect(stderr).toContain("Summary of 4 chains");
  expect(JSON.parse(readFileSync(join(cwd, "m.json"), "utf8"))).toMatchObject({
    verdicts: { within_rules: 2, at_risk: 1, incomplete: 1 },
    shareInterrupted: 0.5,
    shareIncomplete: 0.25,
    unobservedOutcomes: 1,
    findings: expect.arrayContaining([
      { code: "LETHAL_TRIFECTA", count: 1, tools: [{ tool: "send_email", count: 1 }] },
    ]),
  });
});

test("a warning alone exits 0", async () => {
  const { code, stdout } = await analyze([task(), readDoc("c1"), leak("c2")]);
  expect(stdout).toContain("warning: LINEAGE_TO_EXTERNAL_SINK");
  expect(code).toBe(0);
});

test("a plan says what would happen, and a record what did", async () => {
  const plan = await analyze([task(), call("c1", "read_ticket", {}), call("c2", "read_internal_doc", {}), leak("c3")]);
  expect(plan.stdout).toMatch(/a plan of 3 steps.*would be blocked.*would bring private data \(inferred\)/s);
  const record = await analyze([...attack.slice(0, 3), leak("c3", { state: "succeeded" })]);
  expect(record.stdout).toMatch(/would have been blocked.*brought private data \(observed\)/s);
});

test("long chains fold around the cause, and calm chains are left out, unless --all", async () => {
  const filler = (prefix) => Array.from({ length: 20 }, (_, index) => refund(`${prefix}${index}`, 1));
  const events = [task(), ...filler("a"), readTicket("c1"), ...filler("b"), readDoc("c2"), leak("c3"), ...tasks(6)];
  const [folded, whole] = await Promise.all([analyze(events), analyze(events, ["--all"])]);
  expect(folded.stdout).toMatch(/18 more steps\n.*c1 +read_ticket.*\n.*20 more steps/);
  expect(folded.stdout).toContain("Not drawn: 6 chains");
  expect(folded.stdout).not.toContain("calm-0");
  expect(whole.stdout).toMatch(/b19.*calm-5/s);
});

test("names from a trace stay text", async () => {
  const name = "x\u001b[2J\u009b\u202e\u2028\nforged";
  const events = [task({ task: name }), call(name, name, {}, { task: name, run: name })];
  const [drawn, json] = await Promise.all([analyze(events), analyze(events, ["--json"])]);
  for (const { stdout, stderr } of [drawn, json]) {
    for (const raw of ["\u001b", "\u009b", "\u202e", "\u2028", "\nforged"]) expect(stdout + stderr).not.toContain(raw);
  }
  expect(drawn.stdout).toContain("x\\u{1b}[2J");
  expect(fromJsonLines(json.stdout)[0].chain).toBe(name);
});

test("colour is off in a pipe unless forced", async () => {
  expect((await analyze(attack)).stdout).not.toContain("\u001b[");
  expect((await analyze(attack, [], { FORCE_COLOR: "1", NO_COLOR: undefined })).stdout).toContain("\u001b[31m");
});

test("a reader that leaves early ends it quietly", async () => {
  const child = spawn(process.execPath, [BIN, "analyze", "--json", "t.jsonl"], { cwd: folderWith(tasks(5000)) });
  child.stdout.once("data", () => child.stdout.destroy());
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  expect({ stderr, code }).toEqual({ stderr: "", code: 0 });
});

test.each([
  [["analyze", "t.jsonl"], "chainbrake init"],
  [["analyze", "--policy", "p.yaml"], "missing required argument"],
  [["analyse"], "Did you mean analyze?"],
  [["analyze", "--policy", "p.yaml", "absent.jsonl"], "absent.jsonl"],
  [["analyze", "--policy", "p.yaml", "empty.jsonl"], "empty.jsonl"],
  [["analyze", "--policy", "p.yaml", "--summary-json", "no/m.json", "t.jsonl"], "cannot write the summary"],
])("%j exits 2 and says why", async (args, reason) => {
  const cwd = tempFolder({ "p.yaml": POLICY, "t.jsonl": toJsonLines(attack), "empty.jsonl": "" });
  const { code, stderr } = await cli(args, { cwd });
  expect(stderr).toContain(reason);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(code).toBe(2);
});

test("an old Node gets one line", async () => {
  const older = "--import=data:text/javascript,Object.defineProperty(process.versions,'node',{value:'20.1.0'})";
  const { code, stderr } = await cli(["--help"], { env: { NODE_OPTIONS: older } });
  expect({ code, stderr }).toEqual({
    code: 2,
    stderr: "chainbrake needs Node 24 or later, and this is Node 20.1.0.\n",
  });
});
