import { type Database, type Query, unavailable } from "./database.ts";

type Dialect = Database["dialect"];

const DIALECTS = {
  sqlite: {
    name: "TEXT NOT NULL",
    clustered: "WITHOUT ROWID",
    tables: "SELECT name FROM sqlite_schema WHERE type = 'table'",
    // A write transaction is already alone in the file.
    lock: "SELECT 1",
  },
  postgres: {
    name: 'TEXT COLLATE "C" NOT NULL',
    clustered: "",
    tables: "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()",
    lock: "SELECT pg_advisory_xact_lock(hashtext('chainbrake schema'))",
  },
};

/** Entry n takes a database from version n to n + 1. Add to the end; never change one that has been released. */
const MIGRATIONS: ((types: (typeof DIALECTS)[Dialect]) => string[])[] = [
  ({ name, clustered }) => [
    "CREATE TABLE chainbrake (version INTEGER NOT NULL, key_check TEXT NOT NULL)",
    `CREATE TABLE heads (tenant ${name} PRIMARY KEY, seq BIGINT NOT NULL, hash TEXT NOT NULL, stamp TEXT NOT NULL, seal TEXT NOT NULL) ${clustered}`,
    `CREATE TABLE records (tenant ${name}, seq BIGINT NOT NULL, scope ${name}, body TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (tenant, seq))`,
    "CREATE INDEX records_by_task ON records (tenant, scope, seq)",
    `CREATE TABLE state (tenant ${name}, scope ${name}, key ${name}, value TEXT NOT NULL, PRIMARY KEY (tenant, scope, key)) ${clustered}`,
    `CREATE TABLE journal (tenant ${name}, place BIGINT NOT NULL, entry TEXT NOT NULL, PRIMARY KEY (tenant, place))`,
    `CREATE TABLE policies (hash ${name} PRIMARY KEY, document TEXT NOT NULL)`,
  ],
];

export const SCHEMA_VERSION = MIGRATIONS.length;

export interface Schema {
  /** 0 for an empty database. */
  version: number;
  keyCheck?: string;
}

/** Reads only, and refuses a database that this release must not touch. */
export async function inspect(database: Database, query: Query = database.query): Promise<Schema> {
  const tables = await query<{ name: string }>(DIALECTS[database.dialect].tables);
  if (tables.length === 0) return { version: 0 };
  if (!tables.some(({ name }) => name === "chainbrake")) {
    throw unavailable(
      database.name,
      "it holds another program's tables. Give chainbrake a database or schema of its own",
    );
  }
  const [row, extra] = await query<{ version: number; key_check: string }>("SELECT version, key_check FROM chainbrake");
  if (!row || extra || !(row.version >= 1)) throw unavailable(database.name, "its version is damaged");
  if (row.version > SCHEMA_VERSION) {
    throw unavailable(
      database.name,
      `it has format ${row.version}, and this release knows formats up to ${SCHEMA_VERSION}. Upgrade chainbrake`,
    );
  }
  return { version: row.version, keyCheck: row.key_check };
}

export function migrate(database: Database, keyCheck: string, deadline: number): Promise<Schema> {
  const dialect = DIALECTS[database.dialect];
  return database.transaction(deadline, async ({ query }) => {
    await query(dialect.lock);
    // Another process may have got here first.
    const found = await inspect(database, query);
    if (found.version === SCHEMA_VERSION || (found.keyCheck ?? keyCheck) !== keyCheck) return found;
    for (const migration of MIGRATIONS.slice(found.version)) {
      for (const statement of migration(dialect)) await query(statement);
    }
    await query("DELETE FROM chainbrake");
    await query("INSERT INTO chainbrake VALUES (?, ?)", SCHEMA_VERSION, keyCheck);
    return { version: SCHEMA_VERSION, keyCheck };
  });
}
