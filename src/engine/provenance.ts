/** Who chose a value. Only positive evidence vouches for one. */
import type { CallFact, Phrase, PromptFact, ResultFact, Value } from "../facts/types.ts";
import { remember, sourceOf } from "./corpus.ts";
import type { Origin } from "./lineage.ts";
import type { Run } from "./runs.ts";
import type { Standing, State } from "./types.ts";

export interface Voucher {
  by: Extract<Standing, "internal" | "scope" | "user" | "result" | "link">;
  from?: string;
}

const WROTE_UNKNOWN = "wrote";
const vouchedKey = (run: string, key: string): string => `vouched:${run.length}:${run}${key}`;

function mark(state: State, key: string, row: unknown): void {
  if (state.task.get(key) === undefined) state.task.set(key, row);
}

export function notePrompt(state: State, { words, parts = [], pairs, foreign }: PromptFact, origin: Origin): void {
  for (const word of words) state.task.set(`said:${word}`, 1);
  for (const part of parts) state.task.set(`part:${part}`, 1);
  remember(state, "user", origin, pairs);
  remember(state, "foreign", origin, foreign?.sentences);
  if (foreign?.author) mark(state, `author:${foreign.author}`, origin);
}

export function noteWritten(state: State, wrote: CallFact["wrote"]): void {
  if (wrote === true) state.task.set(WROTE_UNKNOWN, 1);
  else for (const key of wrote ?? []) state.task.set(`wrote:${key}`, 1);
}

export function noteAuthors(state: State, result: ResultFact, origin: Origin): void {
  for (const author of result.outsiders ?? []) mark(state, `author:${author}`, origin);
  remember(state, "foreign", origin, result.sentences);
}

export function noteVouches(state: State, run: string, { id, vouches = [], links = [] }: ResultFact): void {
  if (vouches.length + links.length === 0 || state.task.get(WROTE_UNKNOWN)) return;
  const isOwn = (key: string): boolean => state.task.get(`wrote:${key}`) !== undefined;
  const byResult: Voucher = { by: "result", from: id };
  const byLink: Voucher = { by: "link", from: id };
  for (const key of vouches) if (!isOwn(key)) state.task.set(vouchedKey(run, key), byResult);
  for (const key of links) if (!isOwn(key)) mark(state, vouchedKey(run, key), byLink);
}

const wasSaid = (state: State, key: string): boolean => state.task.get(`said:${key}`) !== undefined;
const isInPrompt = (state: State, pairs: string): boolean =>
  pairs === "" || sourceOf(state, "user", pairs) !== undefined;

export const isUsersPhrase = (state: State, { words, pairs }: Phrase): boolean =>
  words.every((word) => wasSaid(state, word) || state.task.get(`part:${word}`)) && isInPrompt(state, pairs);

export function isNamedByUser(state: State, { key, phrase }: Value): boolean {
  if (wasSaid(state, key)) return true;
  return phrase?.words.every((word) => wasSaid(state, word)) === true && isInPrompt(state, phrase.pairs);
}

/** The strongest evidence for a value, in a run or its ancestors. */
export function voucherOf(state: State, line: readonly Run[], value: Value): Voucher | undefined {
  if (value.internal) return { by: "internal" };
  if (value.inScope) return { by: "scope" };
  if (isNamedByUser(state, value)) return { by: "user" };
  let link: Voucher | undefined;
  for (const { name } of line) {
    const voucher = state.task.get(vouchedKey(name, value.key)) as Voucher | undefined;
    if (voucher?.by === "result") return voucher;
    link ??= voucher;
  }
  return link;
}

/** The step in which this outsider's words were read. */
export const authorshipOf = (state: State, { key }: Value): Origin | undefined =>
  state.task.get(`author:${key}`) as Origin | undefined;
