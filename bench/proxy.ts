/** A call through the proxy, with a durable ledger, against the same call made directly. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { bestOf, report } from "./support/report.ts";

const ROOT = join(import.meta.dirname, "..");
const WARM_UP_ROUNDS = 10;
const ROUNDS = 10;
const CALLS_A_ROUND = 200;
const KILOBYTE = 1024;

const folder = mkdtempSync(join(tmpdir(), "chainbrake-bench-"));
const server = (name: string): string => join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const proxy = [join(ROOT, "dist/bin.js"), "proxy", "--db", "ledger.db", "--", process.execPath];
const labels = { effect: "read", returns: ["private", "untrusted"] };
writeFileSync(join(folder, "chainbrake.yaml"), JSON.stringify({ version: 1, tools: { "*": labels } }));

const clients: Client[] = [];

async function connect(...args: string[]): Promise<Client> {
  const client = new Client({ name: "bench", version: "1" });
  const options = { command: process.execPath, args, cwd: folder, maxBufferSize: 64 * KILOBYTE ** 2 };
  await client.connect(new StdioClientTransport({ ...options, stderr: "ignore" }));
  clients.push(client);
  return client;
}

async function call(client: Client, name: string, args: Record<string, unknown>): Promise<void> {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(`${name} failed: ${JSON.stringify(result.content)}`);
}

/** The least that a durable record costs: one small row, synced. */
function syncedCommit(): () => unknown {
  const database = new DatabaseSync(join(folder, "baseline.db"));
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE records (body TEXT)");
  const insert = database.prepare("INSERT INTO records VALUES (?)");
  return () => insert.run("x".repeat(200));
}

/** Microseconds for each kind of work. They take turns, so that a busy machine slows them alike. */
async function medians(kinds: ((turn: number) => unknown)[]): Promise<number[]> {
  const times = kinds.map((): number[] => []);
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const [kind, work] of kinds.entries()) {
      for (let turn = 0; turn < CALLS_A_ROUND; turn++) {
        const elapsed = await bestOf(1, () => work(round * CALLS_A_ROUND + turn));
        if (round >= 0) times[kind]?.push(elapsed * 1000);
      }
    }
  }
  return times.map((all) => all.sort((a, b) => a - b)[all.length >> 1] as number);
}

async function smallCalls(): Promise<void> {
  const pair = await Promise.all([connect(server("everything")), connect(...proxy, server("everything"))]);
  const echoes = pair.map((client) => (turn: number) => call(client, "echo", { message: `Message ${turn}` }));
  const [direct = 0, proxied = 0, commit = 0] = await medians([...echoes, syncedCommit()]);
  report("a direct call, median µs", direct);
  report("a synced commit, median µs", commit);
  report("a proxied durable call, median µs", proxied);
  report("proxied ÷ (two direct calls + two synced commits)", proxied / (2 * direct + 2 * commit), { atMost: 2 });
}

async function largeResults(): Promise<void> {
  const pair = await Promise.all([
    connect(server("filesystem"), folder),
    connect(...proxy, server("filesystem"), folder),
  ]);
  const line = (n: number): string => `Order ${n} was sent to the customer on day ${n % 365}, and has been paid.\n`;
  let smaller: number | undefined;
  for (const kilobytes of [100, 1000, 10_000]) {
    const lines = Array.from({ length: (kilobytes * KILOBYTE) / 60 }, (_, n) => line(n));
    writeFileSync(join(folder, "large.txt"), lines.join("").slice(0, kilobytes * KILOBYTE));
    const timeOf = (client: Client) => bestOf(5, () => call(client, "read_text_file", { path: "large.txt" }));
    const [direct, proxied] = [await timeOf(pair[0]), await timeOf(pair[1])];
    report(`an untrusted file of ${kilobytes} KB, direct, ms`, direct);
    report(`an untrusted file of ${kilobytes} KB, proxied, ms`, proxied);
    if (smaller) report("  against a tenth of that size", proxied / smaller, { atMost: 12 });
    smaller = proxied;
  }
}

try {
  await smallCalls();
  await largeResults();
} finally {
  await Promise.all(clients.map((client) => client.close()));
  rmSync(folder, { recursive: true });
}
