import { chmodSync, existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { DatabaseSync, StatementSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { ChainbrakeError } from "../errors.ts";
import {
  type Changes,
  type Database,
  type Head,
  NO_HEAD,
  type Parameter,
  type Query,
  type Session,
  unavailable,
} from "./database.ts";

const SQLITE_BUSY = 5;
const RETRY_MS = 1;
/** Twice the default, so that a commit makes fewer writes and long rows need no overflow pages. */
const PAGE_BYTES = 8192;
/** A page that many commits touch is copied to the file once for each checkpoint, so they should be rare. */
const CHECKPOINT_PAGES = 8000;
const CACHE_KILOBYTES = 8000;
const RECORDS_PER_STATEMENT = 16;

const isBusy = (error: unknown): boolean => ((error as { errcode?: number }).errcode ?? 0) % 256 === SQLITE_BUSY;

export function openSqlite(file: string, create: boolean, timeoutMs: number): Database {
  if (!existsSync(file)) {
    if (!create) throw new ChainbrakeError("INVALID_USAGE", `There is no ledger at ${file}.`);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  }
  const database = new Sqlite(file, timeoutMs);
  // The WAL and its index take the mode of the file.
  if (create && statSync(file).size === 0) chmodSync(file, 0o600);
  return database;
}

class Sqlite implements Database {
  readonly name: string;
  readonly dialect = "sqlite";
  readonly concurrent = false;
  readonly #connection: DatabaseSync;
  readonly #path: string;
  readonly #timeoutMs: number;
  readonly #statements = new Map<string, StatementSync>();
  #isSetUp = false;

  constructor(file: string, timeoutMs: number) {
    this.name = file;
    this.#path = resolve(file);
    this.#timeoutMs = timeoutMs;
    // An import would fail under an old Node before the library could name the version that it needs.
    const sqlite = process.getBuiltinModule("node:sqlite");
    this.#connection = new sqlite.DatabaseSync(this.#path);
  }

  query: Query = <Row>(sql: string, ...parameters: Parameter[]) =>
    this.#whenFree(performance.now() + this.#timeoutMs, () => this.#prepared(sql).all(...parameters) as Row[]);

  readonly #session: Session = {
    query: this.query,
    reader: {
      row: (tenant, scope, key) =>
        this.#first<{ value: string }>(
          "SELECT value FROM state WHERE tenant = ? AND scope = ? AND key = ?",
          tenant,
          scope,
          key,
        )?.value,
      isEmpty: (tenant, scope) =>
        !this.#first("SELECT 1 FROM state WHERE tenant = ? AND scope = ? LIMIT 1", tenant, scope),
    },
    lock: async (tenant) =>
      this.#first<Head>("SELECT seq, hash, stamp, seal FROM heads WHERE tenant = ?", tenant) ?? NO_HEAD,
    write: async (changes) => this.#write(changes),
  };

  async transaction<T>(deadline: number, work: (session: Session) => Promise<T>): Promise<T> {
    await this.#whenFree(deadline, () => this.#begin());
    try {
      const result = await work(this.#session);
      this.#prepared("COMMIT").run();
      return result;
    } catch (error) {
      if (this.#connection.isOpen && this.#connection.isTransaction) this.#connection.exec("ROLLBACK");
      throw unavailable(this.name, error);
    }
  }

  async snapshot<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const reader = new Sqlite(this.#path, this.#timeoutMs);
    try {
      await reader.query("BEGIN");
      return await work(reader.query);
    } finally {
      await reader.close();
    }
  }

  async close(): Promise<void> {
    if (this.#connection.isOpen) this.#connection.close();
  }

  #begin(): void {
    if (this.#connection.isTransaction) throw Object.assign(new Error("database is locked"), { errcode: SQLITE_BUSY });
    // Left until the first write, so that a database which is refused stays untouched.
    if (!this.#isSetUp) {
      this.#connection.exec(
        `PRAGMA page_size = ${PAGE_BYTES}; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST; PRAGMA cache_size = -${CACHE_KILOBYTES}; PRAGMA wal_autocheckpoint = ${CHECKPOINT_PAGES}`,
      );
      this.#isSetUp = true;
    }
    this.#prepared("BEGIN IMMEDIATE").run();
  }

  #write({ tenant, head, written, deleted, records }: Changes): void {
    const put = this.#prepared(
      "INSERT INTO state VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
    );
    for (const { scope, key, value } of written) put.run(tenant, scope, key, value);
    for (const { scope, key } of deleted) {
      this.#prepared("DELETE FROM state WHERE tenant = ? AND scope = ? AND key = ?").run(tenant, scope, key);
    }
    for (let start = 0; start < records.length; start += RECORDS_PER_STATEMENT) {
      const some = records.slice(start, start + RECORDS_PER_STATEMENT);
      const values: Parameter[] = [];
      for (const { seq, scope, body, hash } of some) values.push(seq, scope, body, hash);
      // A failure rolls back the whole transaction, so OR FAIL can spare each statement an undo log of its own.
      const sql = `INSERT OR FAIL INTO records VALUES ${some.map(() => "(?1, ?, ?, ?, ?)").join()}`;
      this.#prepared(sql).run(tenant, ...values);
    }
    this.#prepared(
      "INSERT INTO heads VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET seq = ?2, hash = ?3, stamp = ?4, seal = ?5",
    ).run(tenant, head.seq, head.hash, head.stamp, head.seal);
  }

  #first<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.#prepared(sql).get(...parameters) as Row | undefined;
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#connection.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  /** SQLite's own waiting would stop the event loop. */
  async #whenFree<T>(deadline: number, attempt: () => T): Promise<T> {
    for (;;) {
      try {
        return attempt();
      } catch (error) {
        if (!isBusy(error) || performance.now() >= deadline) throw unavailable(this.name, error);
      }
      await sleep(RETRY_MS);
    }
  }
}
