/** Repeats are rare, so their first answer is looked up in the ledger and no row is kept for it. */
import type { Store } from "../ledger/types.ts";
import type { EventEntry } from "./scene.ts";

const PAGE_RECORDS = 128;

/** The event looks like one on record. Its transaction changed nothing. */
export interface Repeat {
  repeats: "call" | "result";
  id: string;
  outcome?: string;
}

export async function findOriginal(
  store: Store,
  tenant: string,
  task: string,
  { repeats, id }: Repeat,
): Promise<EventEntry | undefined> {
  for (let after: number | undefined; ; ) {
    const records = await store.records({ tenant, task, after, descending: true, limit: PAGE_RECORDS });
    for (const { entry } of records) {
      if (entry.kind === "event" && entry.fact.type === repeats && entry.fact.id === id) return entry;
    }
    if (records.length < PAGE_RECORDS) return undefined;
    after = records.at(-1)?.seq;
  }
}
