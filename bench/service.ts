/**
 * Durable decisions over HTTP, on 32 connections. It needs wrk, and PostgreSQL for those figures.
 * `node bench/service.ts 1000000` first stores so many events in each database, which takes some minutes.
 */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { skipPostgres, startPostgres } from "../test/support/postgres.ts";
import { fill, folder } from "./support/ledgers.ts";
import { emptyHandlerRate, measure } from "./support/load.ts";
import { report } from "./support/report.ts";

if (spawnSync("wrk", ["--version"]).error) {
  console.log("  wrk is not installed: skipped.");
  process.exit();
}

const stored = Number(process.argv[2] ?? 0);
const after = stored > 0 ? ` after ${stored.toLocaleString("en-US")} events` : "";

const file = join(folder, "service.db");
await fill(file, stored);
const yardstick = await emptyHandlerRate();
const rate = await measure(`SQLite${after}`, file);
report(`SQLite${after}: share of the empty handler's rate`, rate / yardstick, { atLeast: 0.25 });

if (!skipPostgres) {
  const postgres = await startPostgres();
  try {
    const url = await postgres.newDatabase();
    await fill(url, stored);
    await measure(`PostgreSQL${after}, one process`, url);
    await measure(`PostgreSQL${after}, two processes`, url, 2);
  } finally {
    await postgres.stop();
  }
}
