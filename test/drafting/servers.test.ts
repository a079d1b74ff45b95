import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { draftPolicy, toolsOfDefinitions } from "../../src/drafting/index.ts";
import { arm, httpServer, LEAK, MOCK, realServer, site, textOf } from "../proxy/support.ts";
import { cli, tempFolder, toJsonLines } from "../support/cli.ts";

const draft = async (args, options?) => parse((await cli(["init", "--out", "-", ...args], options)).stdout);

test("a running server is read page by page, and none of its tools is called", async () => {
  const { cwd, received } = site();
  const { tools } = await draft(["--", process.execPath, MOCK, "log"], { cwd });
  expect(tools).toMatchObject({ read_ticket: { effect: "read" }, send_email: { effect: "send", to: ["to"] } });
  expect(received().map(({ method }) => method)).not.toContain("tools/call");
  expect((await draft(["--url", await httpServer(), "--name", "far"])).tools).toHaveProperty(["far/test_simple_text"]);
});

test("servers with a pack get it, and the others are labelled from their annotations", async () => {
  const start = (name, ...args) => ({ command: process.execPath, args: [realServer(name), ...args] });
  const mcpServers = { files: start("filesystem", "."), notes: start("memory"), all: start("everything") };
  const cwd = tempFolder({ "servers.json": JSON.stringify({ mcpServers }) });
  const { include, tools } = await draft(["--config", "servers.json"], { cwd });
  expect(include).toEqual([
    { pack: "filesystem", server: "files" },
    { pack: "memory", server: "notes" },
  ]);
  // So the two packs label every tool that their servers list.
  expect(Object.keys(tools).filter((name) => !name.startsWith("all/"))).toEqual([]);
  expect(tools["all/echo"].effect).toBe("read");
});

test("the settings that it prints start the proxy from any folder", async () => {
  const cwd = tempFolder();
  const { stdout } = await cli(["init", "--name", "desk", "--", process.execPath, MOCK, "log"], { cwd });
  const { args } = JSON.parse(stdout.split("\n")[1]);
  const client = site().raw(args.slice(1));
  await arm(client);
  expect(textOf(await client.call("send_email", LEAK))).toMatch(/desk\/send_email.*LETHAL_TRIFECTA/s);
  expect(readdirSync(cwd)).toContain("chainbrake.db");
});

test("a server that cannot be started is named, and nothing is written", async () => {
  const cwd = tempFolder();
  const { code, stderr } = await cli(["init", "--", "no-such-program"], { cwd });
  expect([code, readdirSync(cwd)]).toEqual([2, []]);
  expect(stderr).toContain("no-such-program cannot be started");
});

test("a Claude Code transcript includes packs, and only unknown tools are guessed", async () => {
  const content = ["Bash", "Read", "mcp__github__issue_read", "mcp__search__send_mail"].map((name) => {
    return { type: "tool_use", id: name, name, input: { to: "ann@corp.example" } };
  });
  const input = toJsonLines([
    { type: "assistant", sessionId: "s", uuid: "1", message: { role: "assistant", content } },
  ]);
  const { include, tools } = await draft(["-"], { input });
  expect(include).toEqual(["claude-code", { pack: "github", server: "github" }]);
  expect(tools).toEqual({ mcp__search__send_mail: expect.objectContaining({ effect: "send", to: ["to"] }) });
});

test("a name in common brings in no pack", () => {
  const sketches = (...names) => toolsOfDefinitions(names.map((name) => ({ name })));
  expect(draftPolicy(sketches("Read", "read_file", "write_file", "list_directory", "crm/query"))).not.toContain(
    "include:",
  );
});
