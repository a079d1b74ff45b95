import type { Pool, PoolClient, QueryResult } from "pg";
import { ChainbrakeError } from "../errors.ts";
import {
  type Changes,
  type Database,
  type Head,
  type Parameter,
  type Query,
  type Session,
  type StoredRow,
  unavailable,
} from "./database.ts";

const MAX_CONNECTIONS = 8;
/** Enough for a healthy server to answer a batch that waited out most of its time in the queue. */
const MIN_ATTEMPT_MS = 100;

const FETCH = `
  SELECT found.* FROM unnest($2::text[], $3::text[]) AS wanted (scope, key), LATERAL (
    SELECT scope, key, value FROM state WHERE tenant = $1 AND scope = wanted.scope AND key = wanted.key LIMIT 1) found
  UNION ALL
  SELECT found.* FROM unnest($4::text[]) AS wanted (scope), LATERAL (
    SELECT scope, key, value FROM state WHERE tenant = $1 AND scope = wanted.scope ORDER BY key LIMIT $5) found`;

const WRITE = `
  WITH written AS (
    INSERT INTO state SELECT $1, * FROM json_to_recordset($2) AS given (scope text, key text, value text)
    ON CONFLICT (tenant, scope, key) DO UPDATE SET value = excluded.value
  ), appended AS (
    INSERT INTO records SELECT $1, * FROM json_to_recordset($3) AS given (seq bigint, scope text, body text, hash text)
  )
  UPDATE heads SET seq = $4, hash = $5, stamp = $6, seal = $7 WHERE tenant = $1`;

const DELETE = "DELETE FROM state WHERE tenant = $1 AND (scope, key) IN (SELECT * FROM unnest($2::text[], $3::text[]))";

export async function openPostgres(url: string, timeoutMs: number): Promise<Database> {
  const { default: pg } = await import("pg").catch((cause) => {
    throw new ChainbrakeError("INVALID_USAGE", "PostgreSQL needs the pg package: run npm install pg.", { cause });
  });
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    max: MAX_CONNECTIONS,
    connectionTimeoutMillis: timeoutMs,
    allowExitOnIdle: true,
    keepAlive: true,
    types,
  });
  // A lost connection also fails the query in flight, which is where it is reported. The pool then replaces it.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const name = url.replace(/\/\/.*@/s, "//").replace(/\?.*/s, "");
  const connected = <T>(deadline: number, use: (client: PoolClient) => Promise<T>) =>
    withClient(pool, name, deadline, use);

  return {
    name,
    dialect: "postgres",
    concurrent: true,
    query: (sql, ...parameters) =>
      connected(performance.now() + timeoutMs, (client) => queryOn(client, name)(sql, ...parameters)),
    transaction: (deadline, work) =>
      connected(deadline, async (client) => {
        // The time-outs free the tenant when a host vanishes while it holds, or waits for, the lock.
        await client.query(
          `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; SET LOCAL lock_timeout = ${timeoutMs}; SET LOCAL idle_in_transaction_session_timeout = ${timeoutMs}`,
        );
        const result = await work(sessionOn(client, name));
        await client.query("COMMIT");
        return result;
      }),
    snapshot: (work) =>
      connected(Number.POSITIVE_INFINITY, async (client) => {
        await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        const result = await work(queryOn(client, name));
        await client.query("COMMIT");
        return result;
      }),
    close: async () => (pool.ending ? undefined : pool.end()),
  };
}

/** A connection that failed or ran late is closed, which also rolls back whatever it had begun. */
async function withClient<T>(
  pool: Pool,
  name: string,
  deadline: number,
  use: (client: PoolClient) => Promise<T>,
): Promise<T> {
  const late = Promise.withResolvers<never>();
  const wait = Math.max(deadline - performance.now(), MIN_ATTEMPT_MS);
  const timer = Number.isFinite(wait) ? setTimeout(late.reject, wait, "it did not answer in time") : undefined;
  const connecting = pool.connect();
  try {
    const client = await Promise.race([connecting, late.promise]);
    const result = await Promise.race([use(client), late.promise]);
    client.release();
    return result;
  } catch (error) {
    connecting.then(
      (client) => client.release(true),
      () => {},
    );
    throw unavailable(name, error);
  } finally {
    clearTimeout(timer);
  }
}

function queryOn(client: PoolClient, name: string): Query {
  return async <Row>(sql: string, ...parameters: Parameter[]) => {
    let position = 0;
    const numbered = sql.replaceAll("?", () => `$${++position}`);
    const { rows } = await client
      .query(numbered, parameters)
      .catch((error) => Promise.reject(unavailable(name, error)));
    return rows as Row[];
  };
}

function sessionOn(client: PoolClient, name: string): Session {
  const columns = (rows: Changes["deleted"]) => [rows.map(({ scope }) => scope), rows.map(({ key }) => key)];
  return {
    query: queryOn(client, name),
    reader: {
      async fetch(tenant, rows, scopes, sample) {
        return (await client.query<StoredRow>(FETCH, [tenant, ...columns(rows), scopes, sample])).rows;
      },
    },
    async lock(tenant) {
      const literal = client.escapeLiteral(tenant);
      const results = (await client.query(
        `INSERT INTO heads VALUES (${literal}, 0, '', '', '') ON CONFLICT DO NOTHING;
         SELECT seq, hash, stamp, seal FROM heads WHERE tenant = ${literal} FOR UPDATE`,
      )) as unknown as QueryResult<Head>[];
      return results[1]?.rows[0] as Head;
    },
    async write({ tenant, head, written, deleted, records }) {
      if (deleted.length > 0) await client.query(DELETE, [tenant, ...columns(deleted)]);
      const { seq, hash, stamp, seal } = head;
      await client.query(WRITE, [tenant, JSON.stringify(written), JSON.stringify(records), seq, hash, stamp, seal]);
    },
  };
}
