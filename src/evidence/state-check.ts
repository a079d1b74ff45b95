import type { Query, StoredRow } from "../ledger/database.ts";
import type { Journal } from "../ledger/journal.ts";
import { SHARED, storedName } from "../ledger/names.ts";
import { rowText } from "../ledger/rows.ts";
import { isGuardKey, type Seals } from "../ledger/seals.ts";
import { isSameJson } from "./replay.ts";

const PAGE_ROWS = 500;

/** Compares a tenant's stored rows with what the replay gives. Each method returns the problems that it finds. */
export class StateCheck {
  readonly #query: Query;
  readonly #seals: Seals;
  readonly #tenant: string;
  readonly #journal: Journal;
  #rowsSeen = 0;

  constructor(query: Query, seals: Seals, tenant: string, journal: Journal) {
    this.#query = query;
    this.#seals = seals;
    this.#tenant = tenant;
    this.#journal = journal;
  }

  /** `required` names rows of the guard that must be there. */
  async compare(scope: string, replayed: Map<string, unknown>, required: Iterable<string> = []): Promise<string[]> {
    const problems: string[] = [];
    const expected = new Map([...replayed.keys(), ...required].map((key) => [storedName(key), key]));
    for await (const row of this.#rows(scope)) {
      const original = expected.get(row.key);
      expected.delete(row.key);
      const isGood = isGuardKey(row.key)
        ? this.#seals.openRow(this.#tenant, row) !== undefined
        : original !== undefined && isSameJson(rowText(row.key, original, replayed.get(original)), row.value);
      if (!isGood) problems.push(`the row ${JSON.stringify(row.key)} was changed or added`);
    }
    return problems.concat([...expected.values()].map((key) => `the row ${JSON.stringify(key)} is missing`));
  }

  /** Once every task has been compared. */
  async finish(shared: Map<string, unknown>, required: Iterable<string>): Promise<string[]> {
    const problems = await this.compare(SHARED, shared, required);
    const [all] = await this.#query<{ n: number }>("SELECT count(*) AS n FROM state WHERE tenant = ?", this.#tenant);
    if (all?.n !== this.#rowsSeen || this.#journal.size > 0)
      problems.push("it has rows that belong to no recorded task");
    return problems;
  }

  async *#rows(scope: string): AsyncGenerator<StoredRow> {
    const newer = this.#journal.get(scope) ?? new Map<string, string>();
    this.#journal.delete(scope);
    for (const [key, value] of newer) if (value !== "") yield { scope, key, value };
    for (let after: string | undefined; ; ) {
      const page = await this.#query<StoredRow>(
        `SELECT key, value FROM state WHERE tenant = ? AND scope = ? AND key ${after === undefined ? ">=" : ">"} ? ORDER BY key LIMIT ${PAGE_ROWS}`,
        this.#tenant,
        scope,
        after ?? "",
      );
      this.#rowsSeen += page.length;
      for (const { key, value } of page) if (!newer.has(key)) yield { scope, key: String(key), value: String(value) };
      if (page.length < PAGE_ROWS) return;
      after = page.at(-1)?.key;
    }
  }
}
