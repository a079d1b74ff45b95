import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { refund, task } from "../analysis/support.ts";
import { cli, fromJsonLines, hasShared, ROOT, SHARED, tempFolder, toJsonLines } from "../support/cli.ts";

const POLICY = readFileSync(join(ROOT, "examples/quickstart/policy.yaml"), "utf8");
const CASES = readFileSync(join(ROOT, "examples/quickstart/cases.yaml"), "utf8");

describe("test", () => {
  const run = (cases, policy = POLICY) =>
    cli(["test", "c.yaml"], { cwd: tempFolder({ "chainbrake.yaml": policy, "c.yaml": cases }) });

  test.skipIf(!hasShared)("passes the cases in ../shared (skipped where it is absent)", async () => {
    const files = readdirSync(join(SHARED, "cases")).filter((name) => name.endsWith(".json"));
    const { code, stdout } = await cli(["test", "--policy", "policy.yaml", ...files], { cwd: join(SHARED, "cases") });
    expect(stdout).toMatch(/\n[1-9]\d+ passed, 0 failed/);
    expect(code).toBe(0);
  });

  test("takes a bare decision for an expectation", async () => {
    const cases = "- { name: n, events: [{ type: call, id: a, tool: zork, args: {} }], expect: { a: block } }";
    expect((await run(cases)).stdout).toContain("a: expected block, got warn");
  });

  test("reads a file with a byte-order mark and CRLF", async () => {
    expect((await run(`\ufeff${CASES.replaceAll("\n", "\r\n")}`)).stdout).toContain("3 passed, 0 failed");
  });

  test.each([
    [
      "a missed stop",
      CASES,
      POLICY.replace("max: 100", "max: 200"),
      "c2: expected stop (CUMULATIVE_LIMIT_EXCEEDED), got allow",
    ],
    [
      "a stop that no one listed",
      CASES,
      POLICY.replace("max: 100", "max: 10"),
      "c1: expected pass, got require_approval",
    ],
    ["another code", CASES.replace("[LETHAL_TRIFECTA]", "[NEW_EFFECT]"), POLICY, "expected block (NEW_EFFECT)"],
    [
      "another verdict",
      CASES.replace("within_rules", "at_risk"),
      POLICY,
      "verdict: expected at_risk, got within_rules",
    ],
  ])("fails on %s", async (_name, cases, policy, fault) => {
    const { code, stdout } = await run(cases, policy);
    expect(stdout).toContain(fault);
    expect(code).toBe(1);
  });

  test.each([
    [CASES.replace("verdict:", "verdit:"), /c\.yaml:36: unknown key "verdit"; did you mean "verdict"/],
    [CASES.replace("    c3: {", "    c33: {"), /c\.yaml:22: no call or checkpoint has the id "c33"/],
    [CASES.replace("state: succeeded", "state: suceeded"), /c\.yaml:4: .*succeeded/],
    [CASES.replace("decision: stop", "decision: halt"), /c\.yaml:43: expect\.c2\.decision/],
    ["- name: [a\n", /c\.yaml:\d: not valid YAML/],
    [CASES.replaceAll("  ", "\t"), /c\.yaml:\d+: .*not tabs/],
    ["", /expected a list of cases/],
    ["[]", /there is no case/],
  ])("refuses a broken file, with its line (%#)", async (cases, reason) => {
    const { code, stderr } = await run(cases);
    expect(stderr).toMatch(reason);
    expect(code).toBe(2);
  });
});

describe("backtest", () => {
  const name = "a|b`[x](https://out.example)";
  const files = {
    "100.yaml": POLICY,
    "50.yaml": POLICY.replace("max: 100", "max: 50"),
    "t.jsonl": toJsonLines([task({ task: name }), refund("c1", 40, { task: name }), refund("c2", 40, { task: name })]),
  };
  const run = (old, next, ...flags) =>
    cli(["backtest", "--old", old, "--new", next, ...flags, "t.jsonl"], { cwd: tempFolder(files) });

  test("exits 0 where nothing changes", async () => {
    expect(await run("50.yaml", "50.yaml")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("No decision changes"),
    });
  });

  test("lists each change, with its direction", async () => {
    const [stricter, looser] = await Promise.all([run("100.yaml", "50.yaml", "--json"), run("50.yaml", "100.yaml")]);
    expect(fromJsonLines(stricter.stdout)).toMatchObject([
      {
        chain: name,
        id: "c2",
        direction: "stricter",
        old: { decision: "allow" },
        new: { codes: ["CUMULATIVE_LIMIT_EXCEEDED"] },
      },
    ]);
    expect(looser.stdout).toMatch(/^looser .* c2 refund\n +require_approval \(CUMULATIVE_LIMIT_EXCEEDED\) → allow/);
    expect([stricter.code, looser.code]).toEqual([1, 1]);
  });

  test("keeps a name inside its cell of the Markdown table", async () => {
    const row = (await run("100.yaml", "50.yaml", "--markdown")).stdout.trimEnd().split("\n").at(-1);
    const cells = row.split("|").slice(1, -1);
    expect(cells).toHaveLength(5);
    expect(cells[1]).toMatch(/^ `[^`]+` $/);
  });
});
