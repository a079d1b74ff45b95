import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { readServers } from "../../src/proxy/servers/config.ts";
import { BIN, tempFolder } from "../support/cli.ts";
import { arm, ERAS, envelope, eventually, LEAK, MOCK, site, TOOLS, textOf } from "./support.ts";

const mock = (name) => ({ command: process.execPath, args: [MOCK, name], env: { NOTE: name } });
const tools = Object.fromEntries(
  ["desk", "crm-eu"].flatMap((server) => Object.entries(TOOLS).map(([name, labels]) => [`${server}/${name}`, labels])),
);
const TWO = { desk: mock("desk"), "crm-eu": mock("crm-eu") };

test.each(ERAS)("under %s, two servers are one, and a chain across them is stopped", async (era) => {
  const here = site({ tools });
  const client = await here.connect({ flags: here.config(TWO), era });
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["desk__read_ticket", "desk__env", "crm-eu__env"]));
  await arm(client, "desk__");
  expect(textOf(await client.call("crm-eu__send_email", LEAK))).toContain("LETHAL_TRIFECTA");
  expect(textOf(await client.call("crm-eu__send_email", { ...LEAK, to: "ann@corp.example" }))).toBe("sent");
  expect([here.callsOf("send_email", "desk").length, here.callsOf("send_email", "crm-eu").length]).toEqual([0, 1]);

  expect((await client.readResource({ uri: "note://crm-eu" })).contents[0].text).toBe("A note of crm-eu");
  await expect(client.readResource({ uri: "note://other" })).rejects.toThrow();
  expect(here.lines("desk")).not.toContain("note://");
  expect((await client.getPrompt({ name: "desk__brief" })).messages[0].content.text).toBe("brief");
  await expect(client.call("send_email", LEAK)).rejects.toMatchObject({
    code: -32602,
    message: expect.stringMatching(/"send_email".*desk__, crm-eu__/),
  });
});

test("one subscription covers them all", async () => {
  const here = site({ tools });
  const client = here.raw(here.config(TWO));
  const notifications = { toolsListChanged: true, resourceSubscriptions: ["note://desk"] };
  client.request("subscriptions/listen", { _meta: envelope(), notifications }, "mine");
  await client.next(({ method }) => method);
  await client.call("crm-eu__change");
  const _meta = { "io.modelcontextprotocol/subscriptionId": "mine" };
  expect(client.messages.flatMap(({ params }) => params ?? [])).toEqual([{ notifications, _meta }, { _meta }]);
  expect(here.lines("crm-eu")).not.toContain("note://desk");
});

test("the others go on when one cannot start or dies", async () => {
  const here = site({ tools });
  const client = here.raw(here.config({ ...TWO, broken: { command: "no-such-program" } }));
  await client.initialize();
  const payment = { payee: "shop.corp.example", amount: 1 };
  expect(await client.call("desk__pay", { ...payment, how: "die" })).toMatchObject({ code: -32603 });
  expect(await client.call("desk__pay", payment)).toMatchObject({ code: -32603 });
  expect(textOf(await client.call("crm-eu__pay", payment))).toBe("paid");
  expect(await here.json("outcomes")).toHaveLength(1);
  await eventually(() => expect(client.stderr).toMatch(/broken cannot be started.*desk exited/s));
});

test("a bare name labels a lone server's tool, but lends no trust among several", async () => {
  for (const [servers, prefix, answer] of [
    [{ desk: mock("desk") }, "", "sent"],
    [TWO, "desk__", "UNKNOWN_TOOL"],
  ]) {
    const here = site();
    const client = here.raw(here.config(servers));
    await client.request("tools/list");
    await client.call(`${prefix}read_doc`);
    expect(textOf(await client.call(`${prefix}send_email`, { to: "ann@corp.example" }))).toContain(answer);
    if (prefix) await eventually(() => expect(client.stderr).toContain("no labels for desk/read_ticket"));
  }
});

test("a file that lists the proxy itself is refused", async () => {
  const here = site();
  const flags = ["--config", "servers.json"];
  here.config({ self: { command: process.execPath, args: [BIN, "proxy", "--db", "ledger.db", ...flags] } });
  const client = here.raw(flags);
  expect(await client.closed).toBe(2);
  expect(client.stderr).toContain("a file of their own");
});

describe("an mcpServers file", () => {
  const read = (text) => readServers(join(tempFolder({ "servers.json": text }), "servers.json"));

  test("is read as people save it", () => {
    vi.stubEnv("MY_TOKEN", "t");
    const text = `\ufeff{ // Ours\r\n"servers": {
      "a": { "command": "x", "args": ["\${UNSET_ONE:-y}", 1], "env": { "K": "\${MY_TOKEN}" } },
      "b": { "type": "http", "url": "http://localhost/mcp", "headers": { "Authorization": "Bearer \${env:MY_TOKEN}" } },
      "c": { "disabled": true }, } }`;
    expect(read(text)).toEqual([
      { name: "a", command: "x", args: ["y", "1"], env: { K: "t" } },
      { name: "b", url: "http://localhost/mcp", headers: { Authorization: "Bearer t" } },
    ]);
  });

  test.each([
    ['"a": { "command": "x" ', "servers.json:2: not valid JSON"],
    ['"a": { "comand": "x" }', 'servers.json:2: mcpServers.a needs a "command" or a "url"'],
    ['"a": { "command": "x", "args": "y" }', "mcpServers.a.args must be a list"],
    [`"a": { "command": "\${UNSET_ONE}" }`, "UNSET_ONE, which is not set"],
    ['"a": { "type": "sse", "url": "http://localhost" }', "older SSE transport"],
    ['"a": { "url": "http://me:pw@localhost" }', "without a password"],
    ['"a": { "url": "http://localhost", "headers": { "K": "a\\nb" } }', "headers.K holds a character"],
    ['"a__b": { "command": "x" }', "needs another name"],
    ['"crm-eu": { "command": "x" }, "crm_eu": { "command": "x" }', 'crm_eu cannot be told apart from "crm-eu"'],
    ["", "names no server"],
  ])("refuses %s", (servers, message) => {
    expect(() => read(`{ "mcpServers": {\n${servers} } }`)).toThrow(message);
  });
});
