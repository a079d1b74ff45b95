/**
 * Prints of text that a task has seen. They are kept in chunks, so that adding one never rewrites the rest, and a full
 * batch of chunks is indexed, so that a search reads a few rows however much the task has read.
 */
import { MAX_REMEMBERED_WORDS } from "../bounds.ts";
import { CHARACTERS_PER_WORD, OVERLONG, splitByInitial } from "../facts/fingerprints.ts";
import type { Origin } from "./lineage.ts";
import type { State } from "./types.ts";

type Corpus = "user" | "foreign";

interface Text {
  origin: Origin;
  print: string;
}

interface Head {
  words: number;
  /** Indexed batches, then the full chunks of the batch after them, then the texts of the chunk after those. */
  batches: number;
  chunks: number;
  latest: readonly Text[];
  /** The first text that did not fit. */
  overflow?: Origin;
}

const CHUNK_TEXTS = 16;
const CHUNK_CHARACTERS = 16 * 1024;
const BATCH_CHUNKS = 4;
/** A text this long ends its batch at once, or every search would have to go through it. */
const LONG_PRINT = 4 * CHUNK_CHARACTERS;
/** Short texts are charged as this many words, which bounds the number of chunks. */
const LEAST_WORDS = 32;
/** So many of a passage's hashes are looked up in the index. More would rule out few further batches. */
const PROBES = 8;
const EMPTY: Head = { words: 0, batches: 0, chunks: 0, latest: [] };

const headOf = (state: State, corpus: Corpus): Head => (state.task.get(`text:${corpus}`) as Head | undefined) ?? EMPTY;
const chunkKey = (corpus: Corpus, batch: number, chunk: number): string => `text:${corpus}:${batch}:${chunk}`;
const indexKey = (corpus: Corpus, initial: string): string => `hashes:${corpus}:${initial}`;

/** For each batch, the rest of every hash that starts with one character. */
const indexRow = (state: State, key: string): readonly string[] => (state.task.get(key) as string[] | undefined) ?? [];

function textsOf(state: State, corpus: Corpus, batch: number, chunks = BATCH_CHUNKS): Text[] {
  const texts: Text[] = [];
  for (let chunk = 0; chunk < chunks; chunk++) {
    texts.push(...((state.task.get(chunkKey(corpus, batch, chunk)) as Text[] | undefined) ?? []));
  }
  return texts;
}

function indexBatch(state: State, corpus: Corpus, batch: number): void {
  const prints = textsOf(state, corpus, batch).map(({ print }) => print);
  for (const [initial, rests] of splitByInitial(prints.join(""))) {
    const key = indexKey(corpus, initial);
    state.task.set(key, [...indexRow(state, key), rests]);
  }
}

function withText(state: State, corpus: Corpus, head: Head, text: Text): Head {
  const latest = [...head.latest, text];
  const characters = latest.reduce((sum, { print }) => sum + print.length, 0);
  if (latest.length < CHUNK_TEXTS && characters <= CHUNK_CHARACTERS) return { ...head, latest };
  state.task.set(chunkKey(corpus, head.batches, head.chunks), latest);
  if (head.chunks + 1 < BATCH_CHUNKS && characters < LONG_PRINT)
    return { ...head, chunks: head.chunks + 1, latest: [] };
  indexBatch(state, corpus, head.batches);
  return { ...head, batches: head.batches + 1, chunks: 0, latest: [] };
}

export function remember(state: State, corpus: Corpus, origin: Origin, print: string | undefined): void {
  if (!print) return;
  const head = headOf(state, corpus);
  if (head.overflow || head.latest.some((text) => text.print === print)) return;
  const words = head.words + Math.max(LEAST_WORDS, print.length / CHARACTERS_PER_WORD);
  const fits = print !== OVERLONG && words <= MAX_REMEMBERED_WORDS;
  state.task.set(
    `text:${corpus}`,
    fits ? withText(state, corpus, { ...head, words }, { origin, print }) : { ...head, overflow: origin },
  );
}

/** The indexed batches that may hold the print, newest first. */
function candidates(state: State, corpus: Corpus, batches: number, print: string): number[] {
  let left = Array.from({ length: batches }, (_, index) => batches - 1 - index);
  const stride = Math.ceil(print.length / CHARACTERS_PER_WORD / PROBES) * CHARACTERS_PER_WORD;
  for (let at = 0; at < print.length && left.length > 0; at += stride) {
    const row = indexRow(state, indexKey(corpus, print.charAt(at)));
    const rest = print.slice(at + 1, at + CHARACTERS_PER_WORD);
    left = left.filter((batch) => row[batch]?.includes(rest));
  }
  return left;
}

/** Where the passage with this print was seen. */
export function sourceOf(state: State, corpus: Corpus, print: string): Origin | undefined {
  const { batches, chunks, latest } = headOf(state, corpus);
  const find = (texts: readonly Text[]): Text | undefined => texts.find((text) => text.print.includes(print));
  let found = find(latest) ?? find(textsOf(state, corpus, batches, chunks));
  for (const batch of found ? [] : candidates(state, corpus, batches, print)) {
    found ??= find(textsOf(state, corpus, batch));
  }
  return found?.origin;
}

export const overflowOf = (state: State, corpus: Corpus): Origin | undefined => headOf(state, corpus).overflow;
