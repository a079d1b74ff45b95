/** What the guard works with inside one transaction on one task. */
import { fold } from "../engine/index.ts";
import type { State, Step } from "../engine/types.ts";
import type { Digester, Fact } from "../facts/types.ts";
import type { Entry, Transaction } from "../ledger/types.ts";
import type { Approval, Suspended } from "./backend-types.ts";

export type EventEntry = Extract<Entry, { kind: "event" }>;

export interface Scene {
  transaction: Transaction;
  tenant: string;
  task: string;
  state: State;
  now: number;
  policyHash: string;
  digester: Digester;
  monitors: boolean;
  approvalLifetimeMs: number;
  /** What to do once the transaction is safe. */
  requested?: Approval;
  incidents?: Suspended[];
  canRelease?: true;
}

export const append = ({ transaction, task, now }: Scene, entry: Entry): void => transaction.append(task, now, entry);

export const entryOf = ({ policyHash }: Scene, fact: Fact, step?: Step): EventEntry => ({
  kind: "event",
  fact,
  policy: policyHash,
  step,
});

/** The one way in which engine rows change, so that the ledger can be replayed. */
export function record(scene: Scene, entry: EventEntry): void {
  fold(scene.state, entry.fact, entry.step);
  append(scene, entry);
}

export const isoTime = (time: number): string => new Date(time).toISOString();

/** Sorts as text in the order of time. */
export const sortableTime = (time: number): string => Math.floor(time).toString(36).padStart(9, "0");
