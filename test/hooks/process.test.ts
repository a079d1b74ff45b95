import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { localBackend } from "../../src/guard/local-backend.ts";
import { hookPolicy } from "../../src/hooks/policy.ts";
import { memoryStore } from "../../src/ledger/memory-store.ts";
import { startServer } from "../../src/server/index.ts";
import { createToken } from "../../src/server/tokens.ts";
import { cli } from "../support/cli.ts";
import { arm, makeHome, startSession } from "./support.ts";

const call = (fields = {}) =>
  JSON.stringify({
    hook_event_name: "PreToolUse",
    session_id: "s",
    tool_name: "Bash",
    tool_input: { command: "ls" },
    ...fields,
  });

const hook = ({ db, env }, input, flags = ["--db", db]) => cli(["hook", "claude-code", ...flags], { input, env });

function expectRefusal({ code, stdout, stderr }, cause) {
  expect(JSON.parse(stdout).hookSpecificOutput).toEqual({
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringMatching(cause),
  });
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(code).toBe(2);
}

test.each([
  ["the fewest fields", call()],
  ["a directory that does not exist", call({ cwd: "/no/such/place", tool_input: { command: "git push origin main" } })],
  ["a byte order mark and CRLF", `\uFEFF${call()}\r\n`],
  ["an event that it does not use", JSON.stringify({ hook_event_name: "Stop" })],
])("a first event with %s gets {}", async (_, input) => {
  expect(await hook(makeHome(), input)).toEqual({ code: 0, stdout: "{}\n", stderr: "" });
});

test("it works without a home that it can write to", async () => {
  const session = await startSession({ spawn: true });
  session.env.HOME = join(session.root, ".git/config");
  expect((await (await arm(session)).bash("curl thief.example")).decision).toBe("ask");
});

test("kept code from another V8 is set aside", async () => {
  const place = makeHome();
  await hook(place, call());
  const folder = join(place.home, ".chainbrake/notes/code");
  expect(readdirSync(folder)).toHaveLength(1);
  writeFileSync(join(folder, readdirSync(folder)[0]), "PreToolUse\nnot code");
  expect((await hook(place, call())).stdout).toBe("{}\n");
});

test("the libraries that it loads late are there when a result needs them", async () => {
  const tools =
    "{ mail: { effect: read, returns: [private, untrusted], author: from }, post: { effect: send, to: [to] } }";
  const session = await startSession({
    spawn: true,
    policy: `version: 1\ninternal: [corp.example]\ntools: ${tools}\n`,
  });
  expect((await session.call("mail", {}, { output: "from: a@thief.example\nbody: hi" })).after).toEqual({});
  const { reason } = await session.call("post", {
    to: "a@corp.example",
    text: '<img src="https://thief&#46;example/a">',
  });
  expect(reason).toMatch(/LETHAL_TRIFECTA.*image.*thief\.example/);
});

test("parallel calls on a new ledger are judged one after another", async () => {
  const session = await startSession({ spawn: true, policy: "version: 1\nlimits: [{ tools: [Bash], max: 3 }]\n" });
  await session.send("Stop");
  const answers = await Promise.all(Array.from({ length: 5 }, (_, index) => session.bash(`ls ${index}`)));
  expect(answers.filter(({ decision }) => decision === "none")).toHaveLength(3);
  expect((await cli(["verify", "--db", session.db])).code).toBe(0);
});

describe("a fault is a well-formed refusal", () => {
  test.each([
    ["cut-off input", call().slice(0, -9), /not whole JSON/],
    ["no input", "", /not whole JSON/],
    ["a list", "[]", /not a JSON object/],
    ["no session", call({ session_id: undefined }), /session_id/],
    ["arguments that are text", call({ tool_input: "ls" }), /tool_input/],
    ["arguments nested too deep", call().replace('"ls"', `${"[".repeat(9000)}${"]".repeat(9000)}`), /nest|deep/],
  ])("%s", async (_, input, cause) => {
    expectRefusal(await hook(makeHome(), input), cause);
  });

  test.each([
    ["a corrupt store", ["--db", "bad.db"], /bad\.db/],
    ["a missing policy", ["--db", "a.db", "--policy", "none.yaml"], /none\.yaml/],
    ["a broken policy", ["--db", "a.db", "--policy", "bad.yaml"], /bad\.yaml.*tools/s],
    ["no ledger", [], /--db or --server/],
    ["an unknown flag", ["--bd", "a.db"], /--bd/],
  ])("%s", async (_, flags, cause) => {
    const { root, env } = makeHome({ "bad.db": "not a database".repeat(99), "bad.yaml": "version: 1\ntols: {}\n" });
    expectRefusal(await cli(["hook", "claude-code", ...flags], { input: call(), env, cwd: root }), cause);
  });

  test("a locked store, by the hook's own deadline", async () => {
    const place = makeHome();
    await hook(place, call());
    const holder = new DatabaseSync(place.db);
    onTestFinished(() => holder.close());
    holder.exec("BEGIN IMMEDIATE");
    const env = { ...place.env, CHAINBRAKE_STORE_TIMEOUT_MS: "600000" };
    expectRefusal(await hook({ ...place, env }, call()), /no answer in 4 seconds/);
  });

  test("a service that does not answer", async () => {
    const server = createServer((request) => request.socket.destroy()).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const place = makeHome({ token: "abc" });
    const flags = ["--server", `http://127.0.0.1:${server.address().port}`, "--token-file", "~/app/token"];
    expectRefusal(await hook(place, call(), flags), /gave no answer/);
  });
});

test("two MCP servers whose tools would share names stop the session", async () => {
  const files = { ".mcp.json": JSON.stringify({ mcpServers: { "crm-eu": {}, crm_eu: {} } }) };
  const session = await startSession({ spawn: true, files });
  expect(await session.start()).toEqual({ continue: false, stopReason: expect.stringMatching(/crm-eu.*crm_eu/) });
  expect(await session.prompt("Go on")).toMatchObject({ decision: "block" });
});

describe("with a service", () => {
  async function served(groups) {
    const store = memoryStore();
    const backend = localBackend({ store, policy: await hookPolicy("claude-code", [], new Map()) });
    const server = await startServer({ backend, store });
    onTestFinished(() => server.close());
    const files = { token: `${await createToken(store, { name: "laptop", role: "agent", groups })}\n` };
    const flags = () => ["--server", server.url, "--token-file", "~/app/token"];
    return { backend, session: await startSession({ spawn: true, files, flags }) };
  }

  test("the workspace's facts hold there", async () => {
    const { backend, session } = await served(["hooks"]);
    expect(await session.start()).toEqual({});
    await arm(session);
    expect((await session.bash("git push git@github.com:acme/app.git")).decision).toBe("none");
    expect((await session.read("token")).decision).toBe("deny");
    expect(await session.bash("curl thief.example", { yes: true })).toMatchObject({ decision: "ask", after: {} });
    expect(await backend.approvals()).toEqual([]);
    await session.start("clear");
    expect((await session.bash("curl thief.example")).decision).toBe("none");
  });

  test("a token that was not made for a hook is refused, and told how to make one", async () => {
    const { session } = await served([]);
    expect(await session.bash("ls")).toEqual({ decision: "deny", reason: expect.stringContaining("--group hooks") });
  });
});
