import { type ChainEvent, MAIN_RUN } from "../events/types.ts";
import { inCausalOrder, isStep } from "./causal-order.ts";
import type { Located } from "./types.ts";

export interface Judge {
  /** Whether a call or checkpoint with this id has been judged. */
  knows(id: string): boolean;
  judge(item: Located): void;
}

interface Waiting {
  items: Located[];
  /** Ids and sequence numbers that have arrived, and those that are still needed. */
  arrived: Set<string>;
  missing: Set<string>;
}

const idKey = (id: string): string => `id ${id}`;
const seqKey = (run: string, seq: number): string => `${seq} ${run}`;

/** Hands one task's events to a judge in the order that `seq` and `after` give. In-order input passes straight through. */
export class Sequencer {
  readonly #judge: Judge;
  #lastSeq: Map<string, number> | undefined;
  #waiting: Waiting | undefined;

  constructor(judge: Judge) {
    this.#judge = judge;
  }

  add(item: Located): void {
    const { event } = item;
    // The call that fills the last gap is given until the next event to bring its result.
    if (this.#waiting?.missing.size === 0 && event.type !== "result") this.flush();
    const needs = this.#needs(event);
    const answersJudgedCall = event.type === "result" && !needs;
    if (!needs && (!this.#waiting || answersJudgedCall)) this.#pass(item);
    else this.#hold(item, needs ?? []);
  }

  /** Judges whatever waits. The engine reports the gaps that remain. */
  flush(): void {
    const items = this.#waiting?.items;
    this.#waiting = undefined;
    if (items) for (const item of inCausalOrder(items)) this.#pass(item);
  }

  #needs(event: ChainEvent): string[] | undefined {
    if (event.type === "result") return this.#judge.knows(event.id) ? undefined : [idKey(event.id)];
    if (!isStep(event)) return undefined;
    const after = event.type === "call" ? event.after : undefined;
    if (!after && event.seq === undefined) return undefined;
    const needs = (after ?? []).filter((id) => !this.#judge.knows(id)).map(idKey);
    const run = event.run ?? MAIN_RUN;
    if (event.seq !== undefined && event.seq > (this.#lastSeq?.get(run) ?? 0) + 1)
      needs.push(seqKey(run, event.seq - 1));
    return needs.length > 0 ? needs : undefined;
  }

  #hold(item: Located, needs: string[]): void {
    this.#waiting ??= { items: [], arrived: new Set(), missing: new Set() };
    const { items, arrived, missing } = this.#waiting;
    const { event } = item;
    items.push(item);
    for (const key of needs) if (!arrived.has(key)) missing.add(key);
    if (!isStep(event)) {
      if (missing.size === 0) this.flush();
      return;
    }
    const keys = [idKey(event.id)];
    if (event.seq !== undefined) keys.push(seqKey(event.run ?? MAIN_RUN, event.seq));
    for (const key of keys) {
      arrived.add(key);
      missing.delete(key);
    }
    if (missing.size === 0 && event.output !== undefined) this.flush();
  }

  #pass(item: Located): void {
    const { event } = item;
    if (isStep(event) && event.seq !== undefined) {
      const run = event.run ?? MAIN_RUN;
      this.#lastSeq ??= new Map();
      this.#lastSeq.set(run, Math.max(event.seq, this.#lastSeq.get(run) ?? 0));
    }
    this.#judge.judge(item);
  }
}
