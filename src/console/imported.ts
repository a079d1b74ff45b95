/** Puts analysed traces into a store in memory, where the console reads them as it reads a ledger. */
import type { Chain } from "../analysis/types.ts";
import { stops } from "../engine/index.ts";
import { sortableTime } from "../guard/scene.ts";
import { DECLARED, type Declared, SUMMARY, type SummaryRow } from "../guard/task-rows.ts";
import type { Store } from "../ledger/types.ts";
import { type Journalled, recordsOf } from "./journal.ts";

/** In the tenant it marks the store as made from traces. In a task it holds the journal, payloads included. */
export const IMPORTED = "@imported";

export interface Import {
  tenant: string;
  /** Hash of the policy that judged the chain. */
  policy: string;
  /** Stands in where the trace has no times. */
  savedAt: number;
}

function summaryOf(chain: Chain, task: string, at: number): SummaryRow {
  const { steps, unattached, decision, journal } = chain;
  const declared = journal?.map(({ event }) => event).find((event) => event.type === "task");
  return {
    task,
    at,
    agent: declared?.agent,
    principal: declared?.principal,
    ended: true,
    calls: steps.filter(({ tool }) => tool !== undefined).length,
    stopped: steps.filter((step) => stops(step.decision)).length,
    worst: decision,
    codes: [...new Set([...steps.flatMap(({ codes }) => codes), ...unattached.map(({ code }) => code)])],
    open: 0,
  };
}

export function importChain(store: Store, chain: Chain, { tenant, policy, savedAt }: Import): Promise<void> {
  const records: Journalled[] = recordsOf(chain, policy);
  const startedAt = records.find(({ at }) => at !== undefined)?.at ?? savedAt;
  return store.transact(tenant, (transaction) => {
    const count = ((transaction.tenant.get(IMPORTED) as number | undefined) ?? 0) + 1;
    // Two files, or two tenants, may use one id.
    const task = transaction.task(chain.id).get(DECLARED) ? `${chain.id} #${count}` : chain.id;
    const cursor = `${sortableTime(startedAt)}:${task}`;
    transaction.task(task).set(DECLARED, { digest: "", cursor, ended: "by its host" } satisfies Declared);
    transaction.task(task).set(IMPORTED, records);
    transaction.tenant.set(SUMMARY + cursor, summaryOf(chain, task, startedAt));
    transaction.tenant.set(IMPORTED, count);
    let time = startedAt;
    for (const { at, entry } of records) {
      time = at ?? time;
      transaction.append(task, time, entry);
    }
  });
}
