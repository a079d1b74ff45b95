import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe } from "vitest";
import { memoryStore } from "../../src/ledger/memory-store.ts";
import { openStore, type StoreOptions } from "../../src/ledger/open-store.ts";
import type { Store } from "../../src/ledger/types.ts";
import { type Postgres, skipPostgres, startPostgres } from "./postgres.ts";

export interface StoreKit {
  name: "memory" | "sqlite" | "postgres";
  /** A new, empty store, closed after the test. */
  open(): Promise<Store>;
}

export interface DatabaseKit extends StoreKit {
  /** The path or URL of a new, empty database, for `--db` or `open`. Child processes inherit the way to its key. */
  newDatabase(): Promise<string>;
  open(location?: string, options?: StoreOptions): Promise<Store>;
  postgres(): Postgres;
}

/** Declares a suite for each of memory, SQLite and a real PostgreSQL. */
export function eachStore(suite: (kit: StoreKit) => void): void {
  describe("memory", () => suite({ name: "memory", open: async () => memoryStore() }));
  eachDatabase(suite);
}

/** Declares a suite for each of SQLite and a real PostgreSQL. */
export function eachDatabase(suite: (kit: DatabaseKit) => void): void {
  describe("sqlite", () => suite(databaseKit("sqlite")));
  describe.skipIf(skipPostgres)("postgres", () => suite(databaseKit("postgres")));
}

/** Call inside a `describe`. */
export function databaseKit(name: "sqlite" | "postgres"): DatabaseKit {
  const opened: Store[] = [];
  let folder: string;
  let server: Postgres;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "chainbrake-store-"));
    if (name === "sqlite") return;
    process.env.XDG_STATE_HOME = folder;
    server = await startPostgres();
  });
  afterEach(() => Promise.all(opened.splice(0).map((store) => store.close())));
  afterAll(async () => {
    await server?.stop();
    rmSync(folder, { recursive: true, force: true });
  });
  const newDatabase = async () => (name === "sqlite" ? join(folder, `${randomUUID()}.db`) : server.newDatabase());
  return {
    name,
    newDatabase,
    postgres: () => server,
    async open(location?: string, options?: StoreOptions) {
      // Generous, so that a busy test machine is not taken for a locked database.
      const store = await openStore(location ?? (await newDatabase()), { timeoutMs: 30_000, ...options });
      opened.push(store);
      return store;
    },
  };
}
