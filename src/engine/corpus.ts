/** Prints of text that a task has seen, kept in chunks so that adding one never rewrites the rest. */
import { MAX_REMEMBERED_WORDS } from "../bounds.ts";
import { CHARACTERS_PER_WORD, OVERLONG } from "../facts/fingerprints.ts";
import type { Origin } from "./lineage.ts";
import type { State } from "./types.ts";

type Corpus = "user" | "foreign";

interface Text {
  origin: Origin;
  print: string;
}

interface Head {
  chunks: number;
  words: number;
  latest: readonly Text[];
  /** The first text that did not fit. */
  overflow?: Origin;
}

const CHUNK_TEXTS = 16;
const CHUNK_CHARACTERS = 16 * 1024;
/** Short texts are charged as this many words, which bounds the number of chunks. */
const LEAST_WORDS = 32;
const EMPTY: Head = { chunks: 0, words: 0, latest: [] };

const headOf = (state: State, corpus: Corpus): Head => (state.task.get(`text:${corpus}`) as Head | undefined) ?? EMPTY;

export function remember(state: State, corpus: Corpus, origin: Origin, print: string | undefined): void {
  if (!print) return;
  const head = headOf(state, corpus);
  if (head.overflow || head.latest.some((text) => text.print === print)) return;
  const words = head.words + Math.max(LEAST_WORDS, print.length / CHARACTERS_PER_WORD);
  if (print === OVERLONG || words > MAX_REMEMBERED_WORDS) {
    state.task.set(`text:${corpus}`, { ...head, overflow: origin });
    return;
  }
  const latest = [...head.latest, { origin, print }];
  const isFull =
    latest.length >= CHUNK_TEXTS || latest.reduce((sum, text) => sum + text.print.length, 0) > CHUNK_CHARACTERS;
  if (isFull) state.task.set(`text:${corpus}:${head.chunks}`, latest);
  state.task.set(
    `text:${corpus}`,
    isFull ? { chunks: head.chunks + 1, words, latest: [] } : { ...head, words, latest },
  );
}

/** Where the passage with this print was seen. */
export function sourceOf(state: State, corpus: Corpus, print: string): Origin | undefined {
  const head = headOf(state, corpus);
  const find = (texts: readonly Text[] = []): Text | undefined => texts.find((text) => text.print.includes(print));
  let found = find(head.latest);
  for (let chunk = head.chunks - 1; !found && chunk >= 0; chunk--) {
    found = find(state.task.get(`text:${corpus}:${chunk}`) as Text[] | undefined);
  }
  return found?.origin;
}

export const overflowOf = (state: State, corpus: Corpus): Origin | undefined => headOf(state, corpus).overflow;
