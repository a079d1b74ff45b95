/** What the user said, in a form that can vouch for a value without keeping the words. */
import { MAX_PASSAGE_CHARACTERS, MAX_VALUES_PER_EVENT } from "../bounds.ts";
import { isPlainWord, parseAddress, parseAddresses } from "./addresses.ts";
import { passagePrint, sentencePrint } from "./fingerprints.ts";
import { findAddresses } from "./links.ts";
import { passwordKey, passwordsIn } from "./passwords.ts";
import { isInternal, keyOf, type Projector } from "./projector.ts";
import type { Phrase, PromptFact } from "./types.ts";

/** A closing fence is tried only where a run of its marks starts, which keeps the search linear. */
const QUOTED = /(([`~])\2{2,})[\s\S]*?(?:(?<!\2)\1|$(?![\s\S]))|^[ \t]*>.*$/gm;
const IN_QUOTES = /^[([]?["'`“‘«](.+)["'`”’»][)\].,;:!?]{0,3}$/u;
const OPENING = /^["'`“‘«([{<*]{1,4}/u;
const CLOSING = /(?:['’]s)?["'`”’»)\]}>*.,;:!?。，]{0,5}$/u;
const NAME_SIGIL = /^[@#](?=[\p{L}\p{N}_-]+$)/u;
const MAX_WORD_CHARACTERS = 4096;
/** A phrase this short is also checked word by word, under real digests. */
const SHORT_PHRASE_WORDS = 12;

const bare = (word: string): string => word.replace(OPENING, "").replace(CLOSING, "");

/** "June 13" does not name file 13. */
const isSmallNumber = (word: string): boolean => /^[\d.,]+$/.test(word) && word.replace(/\D/g, "").length < 6;

function spellings(word: string): string[] {
  const quoted = IN_QUOTES.exec(word)?.[1];
  if (quoted) return [quoted];
  const stripped = bare(word);
  const listed = stripped.includes("@") && !stripped.includes("/") ? stripped.split(/[,;]/) : [];
  return [word, stripped, stripped.replace(NAME_SIGIL, ""), ...listed.filter((entry) => entry.includes("@"))];
}

function namedValues(projector: Projector, text: string): string[] {
  const named = new Set<string>();
  for (const word of text.split(/\s+/)) {
    if (named.size >= MAX_VALUES_PER_EVENT) break;
    if (isPlainWord(word)) named.add(word.toLowerCase());
    else if (word.length <= MAX_WORD_CHARACTERS) {
      for (const spelling of new Set(spellings(word))) {
        if (spelling && !isSmallNumber(spelling)) named.add(parseAddress(spelling).canonical);
      }
    }
  }
  for (const { canonical } of findAddresses(text, MAX_VALUES_PER_EVENT)) named.add(canonical);
  const keys = [...named].map((canonical) => projector.digester.digest(canonical));
  return keys.concat([...new Set(passwordsIn(text))].map((password) => passwordKey(projector, password)));
}

export function projectPrompt(projector: Projector, run: string, text: string, author?: string): PromptFact {
  const { digester } = projector;
  const authors = parseAddresses(author);
  if (author !== undefined && (authors.length === 0 || authors.some((address) => !isInternal(projector, address)))) {
    const [only] = authors;
    const known = authors.length === 1 && only && only.kind !== "unparsed" ? keyOf(projector, only) : undefined;
    const foreign = { author: known, sentences: sentencePrint(text, digester) };
    return { type: "prompt", run, words: [], pairs: "", foreign };
  }

  const quotes = text.match(QUOTED);
  // The mark keeps a passage from running across the place of a quotation.
  const own = quotes ? text.replace(QUOTED, " \ufffc ") : text;
  const fact: PromptFact = {
    type: "prompt",
    run,
    words: namedValues(projector, own),
    pairs: passagePrint(own, digester),
  };
  if (quotes) fact.foreign = { sentences: sentencePrint(quotes.join("\n"), digester) };
  return fact;
}

/** The form in which `text` can be found among the user's words, if it could be there at all. */
export function toPhrase(projector: Projector, text: string): Phrase | undefined {
  const passage = text.trim();
  if (passage.length > MAX_PASSAGE_CHARACTERS || text.length - passage.length > 2) return undefined;
  const words = passage.split(/\s+/, SHORT_PHRASE_WORDS + 1);
  if (words.length === 1) return { words: [keyOf(projector, parseAddress(passage))], pairs: "" };
  // The print covers only what lies between words, so the edges must have no room for data.
  if (!/^["'(]?[\p{L}\p{N}]/u.test(passage) || !/[\p{L}\p{N}][.!?"')]{0,2}$/u.test(passage)) return undefined;
  const pairs = passagePrint(passage, projector.digester);
  if (words.length > SHORT_PHRASE_WORDS) return { words: [], pairs };
  const named = words.map((word) => IN_QUOTES.exec(word)?.[1] ?? bare(word));
  const keys = named.filter((word) => word && !isSmallNumber(word)).map((word) => keyOf(projector, parseAddress(word)));
  return pairs ? { words: keys, pairs } : undefined;
}
