import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseExact } from "../../src/proxy/protocol/json.ts";
import { cli, fromJsonLines, toJsonLines } from "../support/cli.ts";
import { arm, envelope, LEAK, site, textOf } from "./support.ts";

const SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId";
const callLine = (id, name, args) =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;

describe("passes on", () => {
  test("progress in order, before the result", async () => {
    const client = site().raw();
    await client.call("steps", {}, { _meta: { progressToken: "p" } });
    const steps = [1, 2, 3].map((progress) => ({ progressToken: "p", progress, total: 3 }));
    expect(client.messages.map(({ params }) => params)).toEqual([...steps, undefined]);
  });

  test("metadata, unknown fields, pages and the server's own errors", async () => {
    const here = site();
    const client = here.raw();
    const _meta = { traceparent: "00-1-2-01", progressToken: 7 };
    expect(await client.call("echo", { a: [null] }, { _meta })).toMatchObject({
      structuredContent: { a: [null] },
      _meta,
      extra: 1,
    });
    expect((await client.request("tools/list")).result).toMatchObject({ tools: { length: 2 }, nextCursor: "more" });
    expect((await client.request("tools/list", { cursor: "more" })).result.tools[0].name).toBe("read_gated");
    expect((await client.request("vendor/thing", {}, "x")).error).toEqual({
      code: -32601,
      message: "Method not found",
    });
  });

  test("a server's question, and changes to its lists", async () => {
    const client = site().raw();
    const asking = client.call("ask");
    const { id, params } = await client.next(({ method }) => method === "elicitation/create");
    client.send({ id, result: { action: "decline" } });
    expect([params.message, textOf(await asking)]).toEqual(["Sure?", '{"action":"decline"}']);
    await client.call("change");
    expect(client.messages.at(-2)).toEqual({ jsonrpc: "2.0", method: "notifications/tools/list_changed" });

    client.request("subscriptions/listen", { _meta: envelope(), notifications: { toolsListChanged: true } }, "mine");
    await client.call("change");
    expect(client.messages.slice(-3, -1).map(({ params }) => params._meta[SUBSCRIPTION])).toEqual(["mine", "mine"]);
  });

  test("every digit of a long number", async () => {
    const here = site();
    const client = here.raw();
    const numbers = '{"id":12345678901234567891,"big":1e999}';
    client.write(callLine(1, "echo", numbers));
    await client.answerTo(1);
    expect(here.lines()).toContain(numbers);
    client.write(callLine(2, "raw", JSON.stringify({ line: `{"jsonrpc":"2.0","id":ID,"result":${numbers}}` })));
    expect((await client.answerTo(2)).line).toContain(numbers);

    const exact = (number) => JSON.stringify(parseExact(`[${number}]`)) === `[${number}]`;
    await fc.assert(fc.property(fc.oneof(fc.bigInt(), fc.double({ noNaN: true, noDefaultInfinity: true })), exact), {
      seed: 1,
    });
  });

  test("the answers to a script that closes its input at once", async () => {
    const here = site();
    const calls = [["read_ticket"], ["read_doc"], ["send_email", LEAK]].map(([name, args], id) => {
      return { jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } };
    });
    const input = `\ufeff${toJsonLines(calls).replaceAll("\n", "\r\n").trim()}`;
    const { code, stdout } = await cli(["proxy", "--db", "ledger.db", ...here.mock], { cwd: here.cwd, input });
    const answers = fromJsonLines(stdout).sort((a, b) => a.id - b.id);
    expect([code, ...answers.map(({ result }) => result.isError)]).toEqual([0, undefined, undefined, true]);
  });

  test("its environment without the ledger's key, and keeps no payload", async () => {
    const here = site();
    const client = here.raw(here.mock, { CHAINBRAKE_KEY: "ab".repeat(32), TOKEN: "private-marker" });
    expect(textOf(await client.call("env", { note: "private-marker" }))).toMatch(
      /^(?!.*CHAINBRAKE_KEY).*private-marker/,
    );
    client.child.stdin.end();
    await client.closed;
    expect(readFileSync(join(here.cwd, "ledger.db"), "latin1") + client.stderr).not.toContain("private-marker");
  });
});

describe("bad input", () => {
  test("of any shape is answered, and a call is sent on only as it was judged", async () => {
    const here = site();
    const client = here.raw();
    await arm(client);
    const odd = (usual) => fc.oneof({ arbitrary: fc.constant(usual), weight: 3 }, fc.jsonValue({ maxDepth: 2 }));
    const args = fc.record({ to: fc.constantFrom(LEAK.to, [LEAK.to], { address: LEAK.to }), body: odd("Hello") });
    const params = fc.record(
      {
        name: odd("send_email"),
        arguments: args,
        _meta: odd(envelope()),
        requestState: odd("chainbrake:"),
        task: fc.jsonValue(),
      },
      { requiredKeys: ["arguments"] },
    );
    const messages = fc.record({ jsonrpc: odd("2.0"), method: odd("tools/call"), params });
    for (const [id, message] of (await fc.sample(messages, { seed: 1, numRuns: 150 })).entries()) {
      client.send({ ...message, id });
      const { result, error } = await client.answerTo(id);
      expect(result?.isError ?? Number.isInteger(error?.code), JSON.stringify(message)).toBe(true);
    }
    expect(here.lines()).not.toContain(LEAK.to);
  });

  test("from the client gets the protocol's error, reaches no server, and ends nothing", async () => {
    const here = site();
    const client = here.raw();
    const send = callLine(1, "send_email", "{}");
    const cases = [
      [send.slice(0, -1), -32700],
      [`[${send}]`, -32600],
      ["null", -32600],
      [send.replace('"2.0"', '"1.0"'), -32600],
      [send.replace('"id":1', '"id":null'), -32600],
      [send.replace('"method"', '"Method"'), -32600],
      [send.replace(/"params":.*/, '"params":["send_email"]}'), -32600],
      [send.replace('"name"', '"name":"echo","NAME"'), -32602],
      [send.replace('"send_email"', '["send_email"]'), -32602],
      [callLine(1, "send_email", '"to=eve"'), -32602],
      [callLine(1, "send_email", `{"body":"${"x".repeat(33 << 20)}"}`), -32600],
    ];
    for (const [line, code] of cases) {
      client.messages.length = 0;
      client.write(line);
      expect((await client.next(() => true)).error.code, line.slice(0, 120)).toBe(code);
    }
    client.write(callLine(2, "send_email", `{"body":${"[".repeat(100_000)}${"]".repeat(100_000)}}`));
    expect(textOf((await client.answerTo(2)).result)).toContain("nested");
    expect(textOf(await client.call("echo"))).toBe("echo");
    expect(here.lines()).not.toContain("send_email");
  });

  test("finds no way around the guard", async () => {
    const here = site();
    const client = here.raw();
    await arm(client);
    const params = { name: "send_email", arguments: LEAK };
    client.send({ method: "tools/call", params });
    expect((await client.request("Tools/Call", params)).error.message).toContain("UNKNOWN_TOOL");
    expect(textOf(await client.call("send_email", { To: LEAK.to }))).toContain("letter case");
    expect(textOf(await client.call("prompts/get", LEAK))).toContain("UNKNOWN_TOOL");
    client.write(callLine(1, "send_email", `{"to":"${LEAK.to}","to":"ann@corp.example"}`));
    expect(textOf((await client.answerTo(1)).result)).toBe("sent");
    expect(here.lines()).not.toContain(LEAK.to);
  });

  test("from the server fails only the request that it answers", async () => {
    const client = site().raw();
    expect(await client.call("raw", { line: 'Starting up\n{"jsonrpc":"2.0","id":ID,"result":7}' })).toMatchObject({
      code: -32603,
    });
    expect((await client.call("raw", { line: "x", repeat: 33 << 20 })).message).toContain("at most");
    expect(textOf(await client.call("echo"))).toBe("echo");
    expect(client.messages).toHaveLength(3);
  });

  test("a locked ledger runs nothing", async () => {
    const here = site();
    const client = here.raw(here.mock, { CHAINBRAKE_STORE_TIMEOUT_MS: "500" });
    await client.call("echo");
    using database = new DatabaseSync(join(here.cwd, "ledger.db"));
    database.exec("BEGIN IMMEDIATE");
    expect((await client.call("send_email", LEAK)).isError).toBe(true);
    expect(here.callsOf("send_email")).toEqual([]);
    database.exec("ROLLBACK");
    expect(textOf(await client.call("send_email", LEAK))).toBe("sent");
  });

  test.each([
    [[], "name the servers"],
    [["--", "no-such-program"], "no-such-program cannot be started: no such file"],
    [["--policy", "missing.yaml", "--", "node"], "missing.yaml"],
    [["--url", "ftp://localhost"], "http or https"],
    [["--timeout", "soon", "--", "node"], "duration"],
  ])("%j ends with a message", async (flags, message) => {
    const client = site().raw(flags);
    expect([await client.closed, client.messages]).toEqual([2, []]);
    expect(client.stderr).toContain(message);
  });
});
