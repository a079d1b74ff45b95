/** Searches tasks and records, newest first, a bounded stretch at a time. */
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { describeEntry } from "../evidence/describe.ts";
import type { TaskSummary } from "../guard/backend-types.ts";
import type { Entry, LedgerRecord } from "../ledger/types.ts";
import type { Ledger } from "../server/types.ts";
import type { Page, TrailLine } from "./types.ts";

const PAGE_ITEMS = 50;
const BATCH_ITEMS = 500;
/** A search answers after so many, with a cursor to go on from. */
const MAX_SEARCHED = 20_000;

export interface Search {
  text?: string;
  decision?: string;
  kind?: string;
  before?: string;
}

type Read<Item> = (before: string | undefined, limit: number) => Promise<Item[]>;

/** The service also answers agents, whose calls must not wait for a long search. */
export async function* newestFirst<Item>(
  read: Read<Item>,
  cursorOf: (item: Item) => string,
  before?: string,
): AsyncGenerator<Item> {
  for (let limit = PAGE_ITEMS + 1, cursor = before; ; limit = BATCH_ITEMS) {
    const batch = await read(cursor, limit);
    yield* batch;
    if (batch.length < limit) return;
    cursor = cursorOf(batch.at(-1) as Item);
    await yieldToOthers();
  }
}

async function search<Item>(
  read: Read<Item>,
  cursorOf: (item: Item) => string,
  before: string | undefined,
  matches: (item: Item) => boolean,
): Promise<Page<Item>> {
  const items: Item[] = [];
  let searched = 0;
  let next: string | undefined;
  for await (const item of newestFirst(read, cursorOf, before)) {
    if (items.length === PAGE_ITEMS || searched++ === MAX_SEARCHED) return { items, next };
    if (matches(item)) items.push(item);
    next = cursorOf(item);
  }
  return { items };
}

function holdsEveryWord(text = ""): (fields: (string | undefined)[]) => boolean {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return (fields) => {
    const joined = fields.join(" ").toLowerCase();
    return words.every((word) => joined.includes(word));
  };
}

export const tasksOf =
  ({ backend }: Ledger, tenant: string): Read<TaskSummary> =>
  (before, limit) =>
    backend.tasks({ tenant, before, limit });

export async function searchTasks(ledger: Ledger, tenant: string, wanted: Search): Promise<Page<TaskSummary>> {
  const { text, decision, before } = wanted;
  const holds = holdsEveryWord(text);
  const matches = ({ task, agent, principal, codes, worst }: TaskSummary): boolean =>
    worst === (decision ?? worst) && holds([task, agent, principal, ...codes]);
  // A whole id is found at once, however old the task is.
  const named = text ? await ledger.backend.task(tenant, text) : undefined;
  const isOther = (task: TaskSummary): boolean => task.task !== named?.task && matches(task);
  const page = await search(tasksOf(ledger, tenant), ({ cursor }) => cursor, before, isOther);
  return named && !before && matches(named) ? { ...page, items: [named, ...page.items] } : page;
}

function subjectOf(entry: Entry): Omit<TrailLine, "seq" | "at" | "task" | "text"> {
  if (entry.kind === "refusal") return { kind: "call", step: entry.step, decision: "block", codes: [] };
  if (entry.kind === "approval") return { kind: "approval", step: entry.step, codes: [] };
  if (entry.kind !== "event") return { kind: entry.kind === "suspension" ? "suspension" : "other", codes: [] };
  const { fact, step, refused } = entry;
  return {
    kind: fact.type === "call" || fact.type === "result" ? fact.type : "other",
    step: "id" in fact ? fact.id : undefined,
    decision: refused ? "block" : step?.decision,
    codes: [...(refused ? [refused] : []), ...(step?.codes ?? [])],
  };
}

const lineOf = ({ seq, at, task, entry }: LedgerRecord): TrailLine => ({
  seq,
  at,
  task,
  text: describeEntry(entry),
  ...subjectOf(entry),
});

export function searchTrail({ store }: Ledger, tenant: string, wanted: Search): Promise<Page<TrailLine>> {
  const holds = holdsEveryWord(wanted.text);
  const read: Read<TrailLine> = async (before, limit) => {
    const after = before === undefined ? undefined : Number(before);
    return (await store.records({ tenant, after, descending: true, limit })).map(lineOf);
  };
  const matches = ({ task, text, kind, decision, codes }: TrailLine): boolean =>
    kind === (wanted.kind ?? kind) && decision === (wanted.decision ?? decision) && holds([task, text, ...codes]);
  return search(read, ({ seq }) => String(seq), wanted.before, matches);
}
