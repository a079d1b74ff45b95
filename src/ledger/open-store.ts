import { ChainbrakeError } from "../errors.ts";
import { type Database, unavailable } from "./database.ts";
import { durableStore } from "./durable-store.ts";
import { type KeyOptions, loadKey, postgresKeyFile } from "./key.ts";
import { inspect, migrate, SCHEMA_VERSION } from "./schema.ts";
import { Seals } from "./seals.ts";
import { openSqlite } from "./sqlite.ts";
import type { Store } from "./types.ts";

const DEFAULT_TIMEOUT_MS = 3000;
const MAX_TIMEOUT_MS = 600_000;

export interface StoreOptions extends KeyOptions {
  /** How long to wait for a database that is locked or away. Default: `CHAINBRAKE_STORE_TIMEOUT_MS`, else 3,000. */
  timeoutMs?: number;
  /** `false` refuses a ledger that does not exist yet. */
  create?: boolean;
}

/** A database of the current format, with its key. */
export interface Ledger {
  database: Database;
  key: Uint8Array;
  seals: Seals;
  timeoutMs: number;
}

/**
 * Opens a ledger in an SQLite file or at a `postgres://` URL, creating it and its key if need be.
 *
 * @example
 * const guard = createGuard({ policy, store: await openStore("chainbrake.db") });
 */
export async function openStore(fileOrUrl: string, options: StoreOptions = {}): Promise<Store> {
  return durableStore(await openLedger(fileOrUrl, options));
}

/** Lends an existing ledger to `use`. */
export async function withLedger<T>(
  fileOrUrl: string,
  options: StoreOptions,
  use: (ledger: Ledger) => Promise<T>,
): Promise<T> {
  const ledger = await openLedger(fileOrUrl, { ...options, create: false });
  try {
    return await use(ledger);
  } finally {
    await ledger.database.close();
  }
}

async function openLedger(location: string, options: StoreOptions): Promise<Ledger> {
  const { create = true } = options;
  const timeoutMs = timeoutOf(options);
  const deadline = performance.now() + timeoutMs;
  const database = await connect(location, create, timeoutMs);
  try {
    let schema = await inspect(database);
    if (schema.version === 0 && !create) throw unavailable(database.name, "it is empty");
    const key = loadKey(
      options,
      database.dialect === "sqlite" ? `${location}.key` : postgresKeyFile(),
      schema.version === 0,
    );
    const seals = new Seals(key);
    if (schema.version < SCHEMA_VERSION) schema = await migrate(database, seals.keyCheck(), deadline);
    if (schema.keyCheck !== seals.keyCheck()) {
      throw unavailable(
        database.name,
        "it was made with another key. Set CHAINBRAKE_KEY or CHAINBRAKE_KEY_FILE to that one",
      );
    }
    return { database, key, seals, timeoutMs };
  } catch (error) {
    await database.close();
    throw unavailable(database.name, error);
  }
}

async function connect(location: string, create: boolean, timeoutMs: number): Promise<Database> {
  if (/^postgres(ql)?:\/\//i.test(location)) return (await import("./postgres.ts")).openPostgres(location, timeoutMs);
  if (location === "" || location === ":memory:" || /^[a-z][a-z\d+]+:\/\//i.test(location)) {
    throw new ChainbrakeError("INVALID_USAGE", "A ledger is the path of a file, or a postgres:// URL.");
  }
  try {
    return openSqlite(location, create, timeoutMs);
  } catch (error) {
    throw unavailable(location, error);
  }
}

function timeoutOf(options: StoreOptions): number {
  const timeoutMs = options.timeoutMs ?? Number(process.env.CHAINBRAKE_STORE_TIMEOUT_MS || DEFAULT_TIMEOUT_MS);
  if (timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS) return Math.ceil(timeoutMs);
  throw new ChainbrakeError(
    "INVALID_USAGE",
    `The store's time-out (timeoutMs or CHAINBRAKE_STORE_TIMEOUT_MS) must be from 1 to ${MAX_TIMEOUT_MS} milliseconds.`,
  );
}
