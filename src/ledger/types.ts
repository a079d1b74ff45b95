import type { Advice } from "../advisor/types.ts";
import type { Step, Table } from "../engine/types.ts";
import type { Digester, Fact } from "../facts/types.ts";

/** What the ledger records. Entries hold facts, never payloads. */
export type Entry =
  | {
      kind: "event";
      /** As folded: a call's `state` is `authorized` or `denied`. */
      fact: Fact;
      /** Hash of the policy in force. */
      policy: string;
      /** The engine's answer, before any approval. */
      step?: Step;
      /** A model's opinion of the call. It is no part of `step`, and can only add a finding to it. */
      advice?: Advice;
      /** The approval that the call used, and the keys of the findings that it lifted. */
      approved?: { id: string; lifted: string[] };
      /** The call would have been stopped, and ran because the guard only monitors. */
      monitored?: true;
      /** The call was refused by the guard, whatever the engine said: the code of the reason. */
      refused?: string;
      /** The host ran the call before the guard allowed it, so it counts whatever the engine said. */
      ran?: true;
      /** Keyed digest of a result's state and output, which tells a repeat from a change. */
      outcome?: string;
      /** The person who reconciled an outcome or made a grant. */
      by?: string;
    }
  | {
      kind: "approval";
      id: string;
      status: "pending" | "approved" | "rejected" | "expired" | "used" | "cancelled";
      step: string;
      by?: string;
      note?: string;
    }
  | {
      /** A call that the guard refused without the engine. It changes no engine row. */
      kind: "refusal";
      step: string;
      tool?: string;
      code: string;
    }
  | { kind: "end" }
  | { kind: "token"; id: string; name: string; role: string; groups: readonly string[]; revoked: boolean }
  | {
      kind: "suspension";
      target: "task" | "agent" | "tenant";
      name: string;
      suspended: boolean;
      by: string;
      reason?: string;
    };

export interface LedgerRecord {
  tenant: string;
  /** Counts from 1 in each tenant. */
  seq: number;
  /** Empty for a record about an agent, tenant or token. */
  task: string;
  at: number;
  entry: Entry;
}

export interface Transaction {
  /** The rows of one task. */
  task(id: string): Table;
  /** The rows that the tenant's tasks share. Keys that start with `@` are the guard's; the rest are the engine's. */
  tenant: Table;
  append(task: string, at: number, entry: Entry): void;
}

export interface RowQuery {
  /** Left out: every tenant. */
  tenant?: string;
  prefix: string;
  /** Only keys that sort after this one, or before it if `descending`. */
  after?: string;
  descending?: boolean;
  limit?: number;
}

export interface RecordQuery {
  tenant: string;
  task?: string;
  /** Only records after this `seq`, or before it if `descending`. */
  after?: number;
  descending?: boolean;
  limit?: number;
}

/** Where rows and records are kept. A store that cannot answer in time rejects with STORE_UNAVAILABLE. */
export interface Store {
  readonly digester: Digester;
  /**
   * Runs `work` as if alone in the tenant, and resolves once its writes are safe. If it throws, nothing is kept.
   * A store may run it several times, first with rows missing, so it must have no effect outside the transaction.
   */
  transact<T>(tenant: string, work: (transaction: Transaction) => T): Promise<T>;
  /** Tenant rows whose keys start with a prefix, in key order. */
  rows(query: RowQuery): Promise<{ tenant: string; key: string; row: unknown }[]>;
  records(query: RecordQuery): Promise<LedgerRecord[]>;
  /** Keeps a policy's JSON text under its hash. */
  savePolicy(hash: string, document: string): Promise<void>;
  policy(hash: string): Promise<string | undefined>;
  /** The task has ended. A store in memory drops it; a durable one keeps it until retention does. */
  release(tenant: string, task: string): Promise<void>;
  close(): Promise<void>;
}
