/** What SQLite and PostgreSQL each supply. Batching, caching, the hash chain and the schema are written once, above this. */
import { ChainbrakeError } from "../errors.ts";

export type Parameter = string | number;
/** Runs one statement, with `?` for each parameter. */
export type Query = <Row>(sql: string, ...parameters: Parameter[]) => Promise<Row[]>;

export interface Head {
  seq: number;
  hash: string;
  /** Changes with every write to the tenant, which tells other processes that their caches are stale. */
  stamp: string;
  seal: string;
}

export interface StoredRow {
  scope: string;
  key: string;
  value: string;
}

export interface StoredRecord {
  seq: number;
  scope: string;
  body: string;
  hash: string;
}

export interface Changes {
  tenant: string;
  head: Head;
  written: StoredRow[];
  deleted: Omit<StoredRow, "value">[];
  records: StoredRecord[];
}

/** Reads that answer at once. */
export interface LocalReader {
  row(tenant: string, scope: string, key: string): string | undefined;
  isEmpty(tenant: string, scope: string): boolean;
}

/** Reads that cost a round trip: these rows, and up to `sample` rows of each of these scopes. */
export interface RemoteReader {
  fetch(tenant: string, rows: Omit<StoredRow, "value">[], scopes: string[], sample: number): Promise<StoredRow[]>;
}

export interface Session {
  query: Query;
  reader: LocalReader | RemoteReader;
  /** Waits until no one else is writing to the tenant. */
  lock(tenant: string): Promise<Head>;
  write(changes: Changes): Promise<void>;
}

export interface Database {
  /** For messages: never holds a password. */
  name: string;
  dialect: "sqlite" | "postgres";
  /** Whether different tenants can write at the same time. */
  concurrent: boolean;
  query: Query;
  /** Commits once `work` resolves. `deadline` is on the clock of `performance.now()`. */
  transaction<T>(deadline: number, work: (session: Session) => Promise<T>): Promise<T>;
  /** Reads one unchanging view for as long as `work` takes, holding up no writer. */
  snapshot<T>(work: (query: Query) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export const NO_HEAD: Head = { seq: 0, hash: "", stamp: "", seal: "" };

export function unavailable(name: string, cause: unknown): ChainbrakeError {
  if (cause instanceof ChainbrakeError) return cause;
  const reason = cause instanceof Error ? cause.message || (cause as NodeJS.ErrnoException).code : cause;
  return new ChainbrakeError("STORE_UNAVAILABLE", `The ledger ${name} is unavailable: ${reason}.`, { cause });
}
