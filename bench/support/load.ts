/** Load on the service, from wrk. */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { client, startListener, startService, tokenFor } from "../../test/server/process.ts";
import { policyFile } from "./ledgers.ts";
import { report } from "./report.ts";

const CONNECTIONS = 32;
const WARM_SECONDS = 5;
const SECONDS = 8;
/** No multiple of three, so that each task gets each kind of call. */
const TASKS = 500;

interface Figures {
  rate: number;
  p50: number;
  p99: number;
}

const run = promisify(execFile);

async function wrk(url: string, token: string, prefix: string, connections: number, seconds: number) {
  const script = join(import.meta.dirname, "calls.lua");
  const flags = ["-t1", `-c${connections}`, `-d${seconds}s`, "--timeout", "30s", "-s", script];
  const { stdout } = await run("wrk", [...flags, url, "--", token, prefix, String(TASKS)]);
  const figures = JSON.parse(stdout.slice(stdout.lastIndexOf("\n")));
  assert.equal(figures.errors, 0, "some requests failed");
  return { ...figures, rate: figures.requests / figures.seconds };
}

export async function emptyHandlerRate(): Promise<number> {
  const { url, stop } = await startListener([join(import.meta.dirname, "empty-handler.ts")]);
  try {
    await wrk(url, "none", "warm", CONNECTIONS, WARM_SECONDS);
    const { rate } = await wrk(url, "none", "empty", CONNECTIONS, SECONDS);
    report("empty JSON handler, requests a second", rate);
    return rate;
  } finally {
    await stop();
  }
}

/** Every answer must have been a recorded `allow`: a refusal would be cheaper, and flatter the figure. */
async function load(url: string, token: string, prefix: string, connections: number, seconds: number) {
  const admin = client(url, token);
  const allowed = async () => Number(/decision="allow"} (\d+)/.exec((await admin.get("/metrics")).body)?.[1] ?? 0);
  await Promise.all(Array.from({ length: TASKS }, (_, n) => admin.event({ type: "task", task: `${prefix}-${n}` })));
  const before = await allowed();
  const figures = await wrk(url, token, prefix, connections, seconds);
  assert.ok((await allowed()) - before >= figures.requests, "some calls were not allowed");
  return figures as Figures;
}

/** The connections are shared out among the processes. Returns the decisions a second. */
export async function measure(name: string, db: string, processes = 1): Promise<number> {
  const token = await tokenFor(db, { name: "support", role: "admin" });
  const start = () => startService(policyFile, db);
  const services = await Promise.all(Array.from({ length: processes }, start));
  const loadAll = (seconds: number) =>
    Promise.all(
      services.map(({ url, child }) => load(url, token, `${child.pid}.${seconds}`, CONNECTIONS / processes, seconds)),
    );
  try {
    await loadAll(WARM_SECONDS);
    const all = await loadAll(SECONDS);
    const rate = all.reduce((sum, figures) => sum + figures.rate, 0);
    const { stdout } = await run("ps", ["-o", "rss=", "-p", services.map(({ child }) => child.pid).join()]);
    report(`${name}: decisions a second`, rate);
    report(`${name}: p50, ms`, Math.max(...all.map(({ p50 }) => p50)));
    report(`${name}: p99, ms`, Math.max(...all.map(({ p99 }) => p99)));
    report(`${name}: resident memory, MB`, Math.max(...stdout.split("\n").map(Number)) / 1024, { atMost: 300 });
    return rate;
  } finally {
    await Promise.all(services.map(({ stop }) => stop()));
  }
}
