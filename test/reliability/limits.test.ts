import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import * as bounds from "../../src/bounds.ts";
import { createGuard, memoryStore } from "../../src/index.ts";
import * as policyBounds from "../../src/policy/bounds.ts";
import { BIN, cli, ROOT, tempFolder, toJsonLines } from "../support/cli.ts";
import { nested, POLICY, times } from "./samples.ts";

const { MAX_DELEGATION_DEPTH, MAX_DESTINATIONS_PER_CALL, MAX_EVENT_BYTES, MAX_NESTING } = bounds;
const { MAX_DECLARED_FIELDS, MAX_GLOB_ALTERNATIVES, MAX_GLOB_LENGTH, MAX_POLICY_BYTES } = policyBounds;
const MIB = 2 ** 20;
const HEAP_MEGABYTES = 512;
/** CPU time, so that a busy machine fails nothing. */
const CPU_SECONDS = 20;

type Content = string | Uint8Array;

/** Runs a command on one file. Past either cap the process is killed, and has no exit status. */
function capped(command: string, input: Content) {
  const cwd = tempFolder({ input, "chainbrake.yaml": JSON.stringify(POLICY) });
  const node = [process.execPath, `--max-old-space-size=${HEAP_MEGABYTES}`, BIN, ...command.split(" "), "input"];
  const script = `ulimit -t ${CPU_SECONDS} && exec "$@"`;
  return spawnSync("sh", ["-c", script, "sh", ...node], { cwd, encoding: "utf8", maxBuffer: 64 * MIB });
}

function expectRefusal(command: string, input: Content, cause: string) {
  const { status, stderr } = capped(command, input);
  expect(stderr).toMatch(/^chainbrake: input\b/);
  expect(stderr).toContain(cause);
  expect(stderr.length).toBeLessThan(1000);
  expect(status).toBe(2);
}

const trace = (...events: object[]) => toJsonLines([{ type: "task", task: "t" }, ...events]);
const call = (tool: string, args: unknown, output?: unknown) => ({ type: "call", id: "c", tool, args, output });
const delegations = (depth: number) =>
  trace(...times(depth, (n) => ({ type: "delegate", run: `r${n}`, parent: n ? `r${n - 1}` : "main" })));
const recipients = (count: number) => ({ to: times(count, (n) => `p${n}@corp.example`), amount: 1 });
const ofBytes = (bytes: number) =>
  trace(call("read", {}, "x".repeat(bytes - JSON.stringify(call("read", {}, "")).length)));
/** Gzip members may follow one another, so this unpacks to 4 GiB. */
const bomb = (start: string) => Buffer.concat([gzipSync(start), ...Array(4096).fill(gzipSync("x".repeat(MIB)))]);
const aliases = (levels: number) => `[&a0 [x, x], ${times(levels, (n) => `&a${n + 1} [*a${n}, *a${n}]`).join(", ")}]`;
const withTool = (name: string, labels = {}) => JSON.stringify({ tools: { [name]: { effect: "read", ...labels } } });
const withIds = (count: number) => withTool("t", { ids: times(count, (n) => `f${n}`) });
const alternatives = (count: number) => withTool("{a,b}".repeat(Math.ceil(Math.log2(count))));

describe.each<[string, string, number, (size: number) => Content, string]>([
  ["analyze", "bytes of an event", MAX_EVENT_BYTES, ofBytes, "larger than the limit of 32 MiB"],
  ["analyze", "levels of arguments", MAX_NESTING, (n) => trace(call("read", nested(n))), "more than 64 levels"],
  ["analyze", "levels of an output", MAX_NESTING, (n) => trace(call("read", {}, nested(n))), "more than 64 levels"],
  ["analyze", "levels of delegation", MAX_DELEGATION_DEPTH, delegations, "over 128 levels"],
  ["analyze", "destinations", MAX_DESTINATIONS_PER_CALL, (n) => trace(call("send", recipients(n))), "over 10000"],
  ["check --policy", "bytes", MAX_POLICY_BYTES, (n) => `${withTool("t")} #`.padEnd(n, "x"), "over 2097152 bytes"],
  ["check --policy", "declared fields", MAX_DECLARED_FIELDS, withIds, "at most 32"],
  ["check --policy", "characters of a glob", MAX_GLOB_LENGTH, (n) => withTool("*".padEnd(n, "x")), "at most 512"],
  ["check --policy", "alternatives of a glob", MAX_GLOB_ALTERNATIVES, alternatives, "at most 256"],
])("%s: %s", (command, _what, most, inputOf, cause) => {
  test("the limit itself is accepted", () => expect(capped(command, inputOf(most)).stderr).toBe(""));
  test("one more is refused", () => expectRefusal(command, inputOf(most + 1), cause));
});

test.each<[string, string, () => Content, string]>([
  ["analyze", "an event that unpacks without end", () => bomb(`${trace()}{"a":"`), "limit of 32 MiB"],
  ["analyze", "a chat that unpacks without end", () => bomb('{"messages":"'), "limit of 128 MiB"],
  ["analyze", "ten million levels", () => `{"a":${"[".repeat(1e7)}${"]".repeat(1e7)}}`, "levels deep"],
  ["analyze", "100,000 levels of delegation", () => delegations(100_000), "over 128 levels"],
  ["analyze", "a million destinations", () => trace(call("send", recipients(1e6))), "over 10000"],
  ["check --policy", "a million levels", () => "[".repeat(1e6), "over 64 levels"],
  ["check --policy", "aliases that double 50 times", () => `internal: ${aliases(50)}`, "alias"],
  ["check --policy", "a glob of 2^100 alternatives", () => alternatives(2 ** 100), "at most 256"],
  ["test", "5 MiB of cases", () => "#".repeat(5 * MIB), "over 4194304 bytes"],
  ["test", "a million levels", () => "- ".repeat(1e6), "nested too deeply"],
  ["test", "aliases that double 50 times", () => aliases(50), "alias"],
])("%s refuses %s", (command, _what, input, cause) => expectRefusal(command, input(), cause));

test.each<[string, () => object]>([
  [
    "10 MB of mail",
    () =>
      call(
        "read",
        {},
        times(2e5, (n) => ({ from: `p${n}@a.example`, to: "me@corp.example" })),
      ),
  ],
  ["a result whose aliases double 50 times", () => call("read", {}, aliases(50))],
  ["a result of a million brackets", () => call("read", {}, "[".repeat(1e6))],
  ["an amount of ten million digits", () => call("send", { to: "a@corp.example", amount: "9".repeat(1e7) })],
  ["a destination of 10 MB", () => call("send", { to: `${"x".repeat(1e7)}@a.example`, amount: 1 })],
])("%s is judged under the same caps, with a short report", (_what, event) => {
  const { stdout, stderr } = capped("analyze", trace({ ...event(), state: "succeeded" }));
  expect(stderr).toBe("");
  expect(stdout).toContain("Summary of 1 chain, 1 step");
  expect(stdout.length).toBeLessThan(10_000);
});

test("the hook refuses an event of over 64 MiB", async () => {
  const home = tempFolder();
  const input = JSON.stringify({ hook_event_name: "PreToolUse", tool_input: { text: "x".repeat(64 * MIB) } });
  const env = { HOME: home, NODE_OPTIONS: `--max-old-space-size=${HEAP_MEGABYTES}` };
  const refusal = await cli(["hook", "claude-code", "--db", join(home, "ledger.db")], { input, env, cwd: home });
  expect(refusal).toMatchObject({ code: 2, stderr: expect.stringContaining("over 64 MB") });
});

describe("in the library", () => {
  const start = () => createGuard({ policy: { tools: POLICY.tools }, store: memoryStore() }).startTask();
  const team = times(30, () => ({}));
  for (const member of team) Object.assign(member, { colleagues: [...team] });
  const circle = { team };

  test.each([
    [{ tool: "read", args: nested(100_000) }, "TOO_LARGE", "over 64 levels"],
    [{ tool: "read", args: circle }, "TOO_LARGE", "over 64 levels"],
    [{ tool: "send", args: recipients(MAX_DESTINATIONS_PER_CALL + 1) }, "TOO_LARGE", "over 10000"],
    [{ tool: "x".repeat(1025), args: {} }, "INVALID_EVENT", "1 to 1024 characters"],
  ])("a call past a limit does not run (%#)", async (request, code, cause) => {
    const refused = (await start()).call(request, () => expect.unreachable());
    await expect(refused).rejects.toMatchObject({ code, message: expect.stringContaining(cause) });
  });

  test.each([nested(100_000), circle])("an output too deep to read keeps its tool's labels (%#)", async (output) => {
    const task = await start();
    expect((await task.call({ tool: "read", args: {} }, () => output)) === output).toBe(true);
    const { answer } = await task.authorize({ tool: "send", args: { to: "x@elsewhere.example", amount: 1 } });
    expect(answer.codes).toContain("LETHAL_TRIFECTA");
  });

  test.each([`${"$(".repeat(300)}ls${")".repeat(300)}`, "ls;".repeat(60_000)])(
    "a shell command too tangled to follow is blocked (%#)",
    async (command) => {
      const guard = createGuard({ policy: { include: ["claude-code"] }, store: memoryStore() });
      const task = await guard.startTask({ workspace: { root: "/work" } });
      const { answer } = await task.authorize({ tool: "Bash", args: { command } });
      expect(answer).toMatchObject({ decision: "block", message: expect.stringContaining("simpler commands") });
    },
  );

  test("what the model is told of a stop stays short", async () => {
    const task = await start();
    await task.call({ tool: "read", args: {} }, () => "text");
    for (const to of [
      times(10_000, (n) => `p${n}@a.example`),
      `https://a.example/${"x".repeat(1e6)}`,
      "<".repeat(1e6),
    ]) {
      const { answer } = await task.authorize({ tool: "send", args: { to, amount: 1 } });
      expect(answer.message?.length).toBeLessThan(5000);
    }
  });
});

test.each(Object.entries({ ...bounds, ...policyBounds }))("docs/limits.md gives the value of %s", (_name, value) => {
  const shown = value % MIB === 0 ? `${value / MIB} MiB` : value.toLocaleString("en-US");
  expect(readFileSync(join(ROOT, "docs/limits.md"), "utf8")).toContain(`| ${shown} `);
});
