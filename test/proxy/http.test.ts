import { expect, test } from "vitest";
import { arm, connect, ERAS, envelope, eventually, httpServer, LEAK, MODERN, site, textOf } from "./support.ts";

const YES = { action: "accept", content: { approve: true } };
const HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

function post(url, name, { headers = {}, body = (text) => text, args = {}, meta = {}, signal } = {}) {
  const params = { name, arguments: args, _meta: { ...envelope(), ...meta } };
  const repeated = { "mcp-protocol-version": MODERN, "mcp-method": "tools/call", "mcp-name": name };
  return fetch(url, {
    method: "POST",
    headers: { ...HEADERS, ...repeated, ...headers },
    body: body(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })),
    signal,
  });
}

test.each(ERAS)("under %s, clients share the task, and one of them is asked", async (era) => {
  const here = site();
  const url = await here.listen();
  const [first, second] = [await connect(url, { era }), await connect(url, { era, elicit: () => YES })];
  await arm(first);
  expect(textOf(await first.call("send_email", LEAK))).toContain("LETHAL_TRIFECTA");
  expect(textOf(await second.call("send_email", LEAK))).toBe("sent");
  expect([url.hostname, here.callsOf("send_email").length]).toEqual(["127.0.0.1", 1]);
});

test.each(ERAS)("under %s, a cancelled call is unobserved, and the server is told", async (era) => {
  const here = site();
  const client = await connect(await here.listen(), { era });
  const cancel = new AbortController();
  const paying = client.call("pay", { payee: "corp.example", amount: 1, how: "hang" }, { signal: cancel.signal });
  await eventually(() => expect(here.callsOf("pay")).toHaveLength(1));
  cancel.abort();
  await expect(paying).rejects.toThrow();
  await eventually(() => expect(here.lines()).toContain("notifications/cancelled"));
  expect(await here.json("outcomes")).toMatchObject([{ tool: "pay", reason: "lost" }]);
});

test("clients that use the same id and progress token each get their own", async () => {
  const url = await site().listen();
  const streams = ["ann", "bob"].map(async (name) => {
    const text = await (await post(url, "steps", { args: { name, pause: 50 }, meta: { progressToken: 1 } })).text();
    return Array.from(text.matchAll(/^data: (.*)/gm), ([, data]) => JSON.parse(data)).map(
      ({ id, params }) => id ?? `${params.progressToken} ${params.message}`,
    );
  });
  expect(await Promise.all(streams)).toEqual([
    ["1 ann", "1 ann", "1 ann", 1],
    ["1 bob", "1 bob", "1 bob", 1],
  ]);
});

test("a foreign origin and bad requests are refused before any server starts", async () => {
  const here = site();
  const url = await here.listen();
  const cases = [
    [{ headers: { origin: "https://evil.example" } }, 403, -32000],
    [{ headers: { origin: "null" } }, 403, -32000],
    [{ headers: { "content-type": "text/plain" } }, 415, -32000],
    [{ headers: { "mcp-name": "echo" } }, 400, -32020],
    [{ headers: { "mcp-method": "tools/list" } }, 400, -32020],
    [{ body: (text) => text.slice(1) }, 400, -32700],
    [{ body: (text) => `[${text}]` }, 400, -32600],
    [{ body: (text) => text + " ".repeat(33 << 20) }, 413, -32600],
  ];
  for (const [options, ...expected] of cases) {
    const response = await post(url, "send_email", options);
    expect([response.status, (await response.json()).error.code]).toEqual(expected);
  }
  expect(here.lines()).toBe("");
  expect((await post(url, "send_email", { headers: { origin: "http://localhost:6274" } })).status).toBe(200);
});

test("a shared server that dies is started again", async () => {
  const client = await connect(await site().listen(), { era: MODERN });
  await expect(client.call("pay", { payee: "corp.example", amount: 1, how: "die" })).rejects.toThrow("exited");
  expect(textOf(await client.call("echo"))).toBe("echo");
});

test.each(ERAS)("under %s, a client on stdio reaches a server over HTTP", async (era) => {
  const client = await site().connect({ flags: ["--url", await httpServer()], era });
  expect(textOf(await client.call("test_region", { region: "Zürich " }))).toBe("Served");
});

test("a server that cannot be reached is an error, and no effect is left open", async () => {
  const here = site();
  const gone = here.start(["--port", "0", ...here.mock]);
  const url = await gone.listening();
  gone.child.kill();
  await gone.closed;
  const { message } = await here.raw(["--url", url.href]).call("pay", { payee: "corp.example", amount: 1 });
  expect(message).toContain("cannot be reached");
  expect(await here.json("outcomes")).toEqual([]);
});
