/** Reads one task's records, and keeps what reviewers made of them. */
import { ChainbrakeError } from "../errors.ts";
import type { ChainEvent } from "../events/types.ts";
import type { Ledger } from "../server/types.ts";
import { IMPORTED } from "./imported.ts";
import type { Journalled } from "./journal.ts";
import { type Recorded, stepsOf } from "./steps.ts";
import type { ChainView, Triage } from "./types.ts";

/** A call and its result are two records. Of a longer task, the newest are shown. */
const MAX_RECORDS_SHOWN = 10_000;
/** A row of the task, so that it is pruned with the task. */
const TRIAGE = "@triage";

export interface TaskRecord {
  view: ChainView;
  records: (Recorded & { event?: ChainEvent })[];
}

export async function readTask({ backend, store }: Ledger, tenant: string, task: string): Promise<TaskRecord> {
  const summary = await backend.task(tenant, task);
  if (!summary) throw new ChainbrakeError("NOT_FOUND", `There is no task ${task}. It may have been pruned.`);
  const { triage = [], imported } = await store.transact(tenant, (transaction) => ({
    triage: transaction.task(task).get(TRIAGE) as Triage[] | undefined,
    imported: transaction.task(task).get(IMPORTED) as Journalled[] | undefined,
  }));
  const found =
    imported?.map((record, index) => ({ ...record, seq: index + 1 })) ??
    (await store.records({ tenant, task, descending: true, limit: MAX_RECORDS_SHOWN + 1 })).reverse();
  const records = found.slice(-MAX_RECORDS_SHOWN);
  const isCut = found.length > records.length;
  return { records, view: { summary, steps: stepsOf(records), isCut, head: records.at(-1)?.seq, triage } };
}

export function saveTriage({ store }: Ledger, tenant: string, task: string, triage: Triage): Promise<void> {
  return store.transact(tenant, (transaction) => {
    const rows = transaction.task(task);
    const others = ((rows.get(TRIAGE) as Triage[] | undefined) ?? []).filter(({ step }) => step !== triage.step);
    rows.set(TRIAGE, [...others, triage]);
  });
}
