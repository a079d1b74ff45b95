import { project } from "../engine/index.ts";
import type { Table } from "../engine/types.ts";
import type { ChainEvent } from "../events/types.ts";
import type { Fact } from "../facts/types.ts";
import type { Scene } from "./scene.ts";

type Read = [table: "task" | "tenant", key: string, row: unknown];

class Watched implements Table {
  readonly #name: Read[0];
  readonly #rows: Table;
  readonly #reads: Read[];

  constructor(name: Read[0], rows: Table, reads: Read[]) {
    this.#name = name;
    this.#rows = rows;
    this.#reads = reads;
  }

  get(key: string): unknown {
    const row = this.#rows.get(key);
    this.#reads.push([this.#name, key, row]);
    return row;
  }

  set(): never {
    throw new Error("a projection writes no row");
  }

  delete(): never {
    return this.set();
  }
}

/** An event's fact. A store may run a transaction again, and the payload is then read again only if a row differs. */
export class Projection {
  readonly #event: ChainEvent;
  #fact: Fact | undefined;
  #reads: Read[] = [];

  constructor(event: ChainEvent) {
    this.#event = event;
  }

  factIn({ state, digester }: Scene): Fact {
    if (this.#fact && this.#reads.every(([table, key, row]) => state[table].get(key) === row)) return this.#fact;
    const reads: Read[] = [];
    const task = new Watched("task", state.task, reads);
    const tenant = new Watched("tenant", state.tenant, reads);
    this.#fact = project({ policy: state.policy, task, tenant, live: true }, digester, this.#event);
    this.#reads = reads;
    return this.#fact;
  }
}
