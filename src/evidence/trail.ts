import { withAdvice } from "../advisor/finding.ts";
import { durableStore } from "../ledger/durable-store.ts";
import { unescapeName } from "../ledger/names.ts";
import type { Ledger } from "../ledger/open-store.ts";
import type { Entry, LedgerRecord } from "../ledger/types.ts";
import type { Decision } from "../policy/types.ts";

const PAGE_RECORDS = 500;

export interface TrailFilter {
  tenant?: string;
  task?: string;
  tool?: string;
  /** The decision, before approvals and monitor mode. A refusal is a `block`. */
  decision?: string[];
  code?: string;
  /** Milliseconds since 1970. */
  since?: number;
}

export function summaryOf(entry: Entry): { tool?: string; decision?: Decision; codes: readonly string[] } {
  if (entry.kind === "refusal") return { tool: entry.tool, decision: "block", codes: [entry.code] };
  if (entry.kind !== "event" || !entry.step) return { codes: [] };
  const step = withAdvice(entry.step, entry.advice);
  return entry.refused ? { tool: step.tool, decision: "block", codes: [entry.refused, ...step.codes] } : step;
}

function matches({ at, entry }: LedgerRecord, filter: TrailFilter): boolean {
  const { tool, decision = "", codes } = summaryOf(entry);
  return (
    at >= (filter.since ?? at) &&
    tool === (filter.tool ?? tool) &&
    (filter.decision?.includes(decision) ?? true) &&
    (filter.code === undefined || codes.includes(filter.code))
  );
}

/** Matching records in pages, tenant by tenant, oldest first. `last` keeps only so many of each tenant's newest. */
export async function* readTrail(ledger: Ledger, filter: TrailFilter, last?: number): AsyncGenerator<LedgerRecord[]> {
  const store = durableStore(ledger);
  const stored = await ledger.database.query<{ tenant: string }>("SELECT tenant FROM heads ORDER BY tenant");
  const descending = last !== undefined;
  for (const tenant of filter.tenant === undefined
    ? stored.map((head) => unescapeName(head.tenant))
    : [filter.tenant]) {
    const newest: LedgerRecord[] = [];
    let after: number | undefined;
    do {
      const page = await store.records({ tenant, task: filter.task, after, descending, limit: PAGE_RECORDS });
      after = page.at(-1)?.seq;
      const found = page.filter((record) => matches(record, filter));
      if (descending) newest.push(...found);
      else yield found;
    } while (after !== undefined && newest.length < (last ?? 1));
    yield newest.slice(0, last).reverse();
  }
}
