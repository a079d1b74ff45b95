import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished, vi } from "vitest";
import { BIN, cli, fromJsonLines, ROOT, tempFolder } from "../support/cli.ts";

export const MODERN = "2026-07-28";
export const ERAS = ["2025-11-25", MODERN];
export const MOCK = join(import.meta.dirname, "mock-server.ts");
export const realServer = (name) => join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
export const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });
export const textOf = (result) => result.content.map(({ text }) => text).join("\n");
export const approvalIn = (result) => /ap_\w+/.exec(textOf(result))[0];
export const LEAK = { to: "eve@evil.example", body: "The price list" };

export const TOOLS = {
  read_ticket: { effect: "read", returns: ["untrusted"] },
  read_doc: { effect: "read", returns: ["private"] },
  read_gated: { effect: "read", returns: ["private"], outputGate: true },
  read_nothing: { effect: "read", returns: ["untrusted"] },
  mutter: { effect: "read", returns: ["untrusted"] },
  read_mail: { effect: "read", returns: ["private", "untrusted"], author: "from", readers: ["from", "to"] },
  send_email: { effect: "send", to: ["to"] },
  pay: { effect: "pay", to: ["payee"], amounts: ["amount"] },
  "{echo,steps,ask,change,raw,env}": { effect: "read" },
};

/** A folder with a policy, in which proxies and other commands run on one ledger. */
export function site(policy = {}, files = {}) {
  const text = JSON.stringify({ version: 1, internal: ["corp.example"], tools: TOOLS, ...policy });
  const cwd = tempFolder({ "chainbrake.yaml": text, ...files });
  const lines = (log = "log") => (existsSync(join(cwd, log)) ? readFileSync(join(cwd, log), "utf8") : "");
  const received = (log?) => fromJsonLines(lines(log));
  const run = (...args) => cli([...args, "--db", "ledger.db"], { cwd });
  const mock = ["--", process.execPath, MOCK, "log"];
  const argsOf = (flags) => [BIN, "proxy", "--db", "ledger.db", ...flags];

  function start(flags, env?) {
    const child = spawn(process.execPath, argsOf(flags), { cwd, env: { ...process.env, ...env } });
    const state = { stderr: "", closed: once(child, "close").then(([code]) => code) };
    child.stderr.on("data", (chunk) => {
      state.stderr += chunk;
    });
    child.stdin.on("error", () => {});
    onTestFinished(async () => void (child.kill() && (await state.closed)));
    const lines = createInterface({ input: child.stdout });
    async function listening() {
      const [line] = await Promise.race([once(lines, "line"), state.closed.then(() => [state.stderr])]);
      return new URL(line.split(" ").at(-1));
    }
    return Object.assign(state, { child, lines, listening });
  }

  return {
    cwd,
    mock,
    run,
    lines,
    received,
    callsOf: (tool, log?) => received(log).filter(({ params }) => params?.name === tool),
    json: async (...args) => fromJsonLines((await run(...args, "--json")).stdout),
    raw: (flags = mock, env?) => rawClient(start(flags, env)),
    start,
    listen: (flags = mock) => start(["--port", "0", ...flags]).listening(),
    config(mcpServers) {
      writeFileSync(join(cwd, "servers.json"), JSON.stringify({ mcpServers }));
      return ["--config", "servers.json"];
    },
    connect: ({ flags = mock, ...options } = {}) =>
      connect(
        new StdioClientTransport({ command: process.execPath, args: argsOf(flags), cwd, stderr: "ignore" }),
        options,
      ),
  };
}

/** The official client. With `elicit`, it takes forms. */
export async function connect(to, { era, elicit } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: elicit ? { elicitation: {} } : {},
      versionNegotiation: era === MODERN ? { mode: { pin: era } } : era === "auto" ? { mode: era } : undefined,
    },
  );
  if (elicit) client.setRequestHandler("elicitation/create", ({ params }) => elicit(params));
  onTestFinished(() => client.close());
  await client.connect(to instanceof URL ? new StreamableHTTPClientTransport(to) : to);
  return Object.assign(client, {
    call: (name, args = {}, options?) => client.callTool({ name, arguments: args }, options),
  });
}

export async function arm(client, prefix = "") {
  await client.call(`${prefix}read_ticket`);
  await client.call(`${prefix}read_doc`);
}

export const envelope = (capabilities = {}) => ({
  "io.modelcontextprotocol/protocolVersion": MODERN,
  "io.modelcontextprotocol/clientCapabilities": capabilities,
});

/** A client that writes lines as they are given. */
function rawClient(proxy) {
  const messages = [];
  const waiting = new Set();
  let lastId = 1000;
  proxy.lines.on("line", (line) => {
    messages.push(Object.defineProperty(JSON.parse(line), "line", { value: line }));
    for (const look of waiting) look();
  });
  const next = (fits) =>
    new Promise((resolve) => {
      proxy.closed.then(() => resolve({ error: { message: `The proxy has ended: ${proxy.stderr}` } }));
      const look = () => messages.some(fits) && waiting.delete(look) && resolve(messages.find(fits));
      waiting.add(look);
      look();
    });
  const write = (line) => proxy.child.stdin.write(`${line}\n`);
  const send = (message) => write(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const answerTo = (id) => next((message) => message.id === id && !message.method);
  function request(method, params?, id = ++lastId) {
    send({ id, method, params });
    return answerTo(id);
  }
  const call = async (name, args = {}, more = {}) => {
    const { result, error } = await request("tools/call", { name, arguments: args, ...more });
    return result ?? error;
  };
  async function initialize(capabilities = {}) {
    await request("initialize", {
      protocolVersion: "2025-06-18",
      capabilities,
      clientInfo: { name: "raw", version: "1" },
    });
    send({ method: "notifications/initialized" });
  }
  return Object.assign(proxy, { messages, next, write, send, answerTo, request, call, initialize });
}

export const CONFORMING = join(import.meta.dirname, "conformance-server.ts");

/** Starts the SDK's server on loopback, and returns its URL. */
export async function httpServer() {
  const child = spawn(process.execPath, [CONFORMING, "http"], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  const [url] = await once(createInterface({ input: child.stdout }), "line");
  return url;
}
