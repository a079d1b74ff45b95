import type { Table } from "../engine/types.ts";

/** A copy-on-write view of a table: reads fall through, and writes stay here until `commit`. */
export class Overlay implements Table {
  /** The rows written so far. A deleted row is `undefined`. */
  readonly changes: Map<string, unknown> = new Map();
  readonly #base: Table;

  constructor(base: Table) {
    this.#base = base;
  }

  get(key: string): unknown {
    const row = this.changes.get(key);
    return row !== undefined || this.changes.has(key) ? row : this.#base.get(key);
  }

  set(key: string, row: unknown): void {
    this.changes.set(key, row);
  }

  delete(key: string): void {
    this.changes.set(key, undefined);
  }

  /** Writes the changes to the table below. */
  commit(): void {
    for (const [key, row] of this.changes) {
      if (row === undefined) this.#base.delete(key);
      else this.#base.set(key, row);
    }
    this.changes.clear();
  }
}
