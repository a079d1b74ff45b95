/** `chainbrake serve` as a process, and requests to it as any client would make them. Benchmarks use this too. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { openStore } from "../../src/ledger/open-store.ts";
import { createToken } from "../../src/server/tokens.ts";

const BIN = join(import.meta.dirname, "../../dist/bin.js");

/** Runs Node, and waits for the URL in its first line. */
export async function startListener(args, env = {}) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env } });
  const closed = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    closed.then(() => Promise.reject(new Error(`It ended before it listened: ${log}`))),
  ]);
  return {
    url: /http\S+/.exec(line)[0],
    child,
    log: () => log,
    /** Resolves to the exit code. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      return (await closed)[0];
    },
  };
}

/** The store's time-out is generous, so that a busy machine is not taken for a locked database. */
export const startService = (policyFile, db, flags = [], env = {}) =>
  startListener([BIN, "serve", "--policy", policyFile, "--db", db, "--port", "0", ...flags], {
    CHAINBRAKE_STORE_TIMEOUT_MS: "30000",
    ...env,
  });

export async function tokenFor(db, options) {
  const store = await openStore(db, { timeoutMs: 30_000 });
  return createToken(store, options).finally(() => store.close());
}

/** Text and bytes are sent as they are, and no content type is named. */
export function client(url, token, headers = {}) {
  async function send(method, path, body?) {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body?.constructor === Object ? JSON.stringify(body) : body,
      duplex: "half",
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }
  return {
    get: (path) => send("GET", path),
    post: (path, body?) => send("POST", path, body),
    delete: (path) => send("DELETE", path),
    event: (event) => send("POST", "/v1/events", event),
    with: (more) => client(url, token, more),
  };
}
