/**
 * Prints of text: a blinded hash for each run of words, in order. One text is a passage of another
 * when its print is a substring of the other's, so the comparison needs neither text.
 */
import { MAX_REMEMBERED_WORDS } from "../bounds.ts";
import type { Digester } from "./types.ts";

export const CHARACTERS_PER_WORD = 5;
export const SENTENCE_WORDS = { least: 6, most: 30 };
/** Stands for a text with too many words to keep. */
export const OVERLONG = "*";

const encoder = new TextEncoder();
const ALPHABET = encoder.encode("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
const decoder = new TextDecoder();
const SEED = 0x811c9dc5 | 0;
const BACKSLASH = 92;
const ESCAPED = [...encoder.encode("nrt")];

/** Making a typed array costs more than printing a short text, so those share two. Neither outlives a print. */
const HASHES = new Uint32Array(16 * 1024);
const BYTES = new Uint8Array(HASHES.length * CHARACTERS_PER_WORD);
const roomFor = (hashes: number): Uint32Array => (hashes <= HASHES.length ? HASHES : new Uint32Array(hashes));

const mix = (hash: number, code: number): number => Math.imul((hash << 5) ^ (hash >>> 27) ^ code, 0x9e3779b1);

/** Each ASCII letter or digit in lower case, and 0 for the rest. */
const FOLDED = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  return /[a-z\d]/i.test(character) ? character.toLowerCase().charCodeAt(0) : 0;
});

const isWideLetter = (code: number): boolean =>
  code >= 0xc0 && !(code >= 0x2000 && code <= 0x303f) && !(code >= 0xfe00 && code <= 0xff20);
const isIdeograph = (code: number): boolean => code >= 0x3040 && code <= 0x9fff;
const isInvisible = (code: number): boolean =>
  code === 0xad || (code >= 0x200b && code <= 0x200f) || code === 0x2060 || code === 0xfeff;

function encode(hashes: Uint32Array, digester: Digester): string {
  const blinded = digester.blind(hashes);
  const size = blinded.length * CHARACTERS_PER_WORD;
  const bytes = size <= BYTES.length ? BYTES.subarray(0, size) : new Uint8Array(size);
  for (let index = 0, at = 0; index < blinded.length; index++) {
    const hash = blinded[index] as number;
    for (let shift = 26; shift > 0; shift -= 6) bytes[at++] = ALPHABET[(hash >>> shift) & 63] as number;
  }
  return decoder.decode(bytes);
}

/** A print's hashes, grouped by their first character and without it. Every character of the alphabet has a group. */
export function splitByInitial(print: string): [initial: string, rests: string][] {
  const bytes = encoder.encode(print);
  const restLength = CHARACTERS_PER_WORD - 1;
  const sizes = new Uint32Array(128);
  for (let at = 0; at < bytes.length; at += CHARACTERS_PER_WORD) (sizes[bytes[at] as number] as number) += restLength;
  const ends = new Uint32Array(128);
  for (let code = 1; code < 128; code++) ends[code] = (ends[code - 1] as number) + (sizes[code - 1] as number);
  const grouped = new Uint8Array((bytes.length / CHARACTERS_PER_WORD) * restLength);
  for (let at = 0; at < bytes.length; at += CHARACTERS_PER_WORD) {
    const initial = bytes[at] as number;
    let end = ends[initial] as number;
    for (let offset = 1; offset <= restLength; offset++) grouped[end++] = bytes[at + offset] as number;
    ends[initial] = end;
  }
  const text = decoder.decode(grouped);
  return Array.from(ALPHABET, (code) => {
    const end = ends[code] as number;
    return [String.fromCharCode(code), text.slice(end - (sizes[code] as number), end)];
  });
}

function looseWordHashes(text: string): Uint32Array {
  const words = roomFor(Math.min(text.length, MAX_REMEMBERED_WORDS) + 2);
  let count = 0;
  let hash = SEED;
  for (let index = 0; index < text.length && count <= MAX_REMEMBERED_WORDS; index++) {
    const code = text.charCodeAt(index);
    const letter = code < 128 ? (FOLDED[code] as number) : isWideLetter(code) ? code : 0;
    if (letter !== 0) {
      hash = mix(hash, letter);
      if (!isIdeograph(letter)) continue;
    } else if (code === BACKSLASH) {
      // Results often hold escaped text, where `\n` is a line break and not the start of a word.
      if (ESCAPED.includes(text.charCodeAt(index + 1))) index++;
    } else if (code > 127 && isInvisible(code)) continue;
    if (hash !== SEED) words[count++] = hash;
    hash = SEED;
  }
  if (hash !== SEED) words[count++] = hash;
  return words.subarray(0, count);
}

/** As JSON text spells a character outside ASCII. */
const CODE_ESCAPE = /\\u([\da-f]{4})/gi;
const characterOf = (_: string, code: string): string => String.fromCharCode(Number.parseInt(code, 16));

/** Ignores case and punctuation. A match counts against a call, so a loose one is the safe one. */
export function sentencePrint(text: string, digester: Digester): string {
  const words = looseWordHashes(text.includes("\\u") ? text.replace(CODE_ESCAPE, characterOf) : text);
  if (words.length > MAX_REMEMBERED_WORDS) return OVERLONG;
  const runs = words.length - SENTENCE_WORDS.least + 1;
  if (runs <= 0) return "";
  for (let start = 0; start < runs; start++) {
    let hash = SEED;
    for (let offset = 0; offset < SENTENCE_WORDS.least; offset++) hash = mix(hash, words[start + offset] as number);
    words[start] = hash;
  }
  return encode(words.subarray(0, runs), digester);
}

/**
 * Keeps case and spacing, and takes each symbol and ideograph for a word, so that the edges of a passage are covered.
 * A match counts for a call, so no variation may carry data.
 */
export function passagePrint(text: string, digester: Digester): string {
  const pairs = roomFor(text.length + 1);
  let count = 0;
  let previous: number | undefined;
  let gap = SEED;
  let word = SEED;
  const endWord = (): void => {
    if (word === SEED) return;
    if (previous !== undefined) pairs[count++] = mix(mix(mix(SEED, previous), gap), word);
    previous = word;
    word = gap = SEED;
  };
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const standsAlone = code < 128 ? FOLDED[code] === 0 : !isWideLetter(code) || isIdeograph(code);
    if (standsAlone) endWord();
    if (code > 32) word = mix(word, code);
    else if (code !== 13) gap = mix(gap, code === 10 ? 32 : code);
    if (standsAlone) endWord();
  }
  endWord();
  return count === 0 ? "" : encode(pairs.subarray(0, count), digester);
}
