/** What the user said, in a form that can vouch for a value without keeping the words. */
import { MAX_PASSAGE_CHARACTERS, MAX_VALUES_PER_EVENT } from "../bounds.ts";
import { isPlainWord, parseAddress, parseAddresses } from "./addresses.ts";
import { passagePrint, sentencePrint } from "./fingerprints.ts";
import { findAddresses } from "./links.ts";
import { passwordKey, passwordsIn } from "./passwords.ts";
import { isInternal, keyOf, type Projector } from "./projector.ts";
import type { Phrase, PromptFact } from "./types.ts";

/** A closing fence is tried only where a run of its marks starts, which keeps the search linear. */
const QUOTED = /(([`~])\2{2,})[\s\S]*?(?:(?<!\2)\1|$(?![\s\S]))|^[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+){0,8}>.*$/gm;
const IN_QUOTES = /^[([]?["'`“‘«](.+)["'`”’»][)\].,;:!?]{0,3}$/u;
const OPENING = /^["'`“‘«([{<]{1,4}/u;
const CLOSING = /(?:['’]s)?["'`”’»)\]}>.,;:!?。，]{0,5}$/u;
/** Markdown's stars. A single one, as in `*.log`, is part of its word. */
const EMPHASIS = /^\*([^*]+)\*(?!\*)|\*{2,3}/g;
/** A few words in quotes, which are one value if they look like the name of a file. */
const WORDS_IN_QUOTES = /(?<![\p{L}\p{N}])["'`“‘]((?:[^\s"'`“”‘’]{1,128} ){1,5}[^\s"'`“”‘’]{1,128})["'`”’]/gu;
const FILE_NAME = /^[~.]?\/|\.[a-z]\w{0,4}$/i;
const IDEOGRAPH = /[\u3040-\u9fff]/;
/** What may touch an e-mail address without being part of it: a label, a dash, or text that is written without spaces. */
const BESIDE_MAILBOX = /^\p{L}+[:=]|[–—\u3000-\u9fff\uff00-\uff20]+/u;
const NAME_SIGIL = /^[@#](?=[\p{L}\p{N}_-]+$)/u;
/** What a model puts around a passage that it repeats. */
const ADDED_MARKS = /^["'(](?=[\p{L}\p{N}])|(?<=[\p{L}\p{N}])[.!?"')]{1,2}$/gu;
const MAX_WORD_CHARACTERS = 4096;
/** A phrase this short is also checked word by word, under real digests. */
const SHORT_PHRASE_WORDS = 12;

const bare = (word: string): string => word.replace(EMPHASIS, "$1").replace(OPENING, "").replace(CLOSING, "");

/** "June 13" does not name file 13. */
const isSmallNumber = (word: string): boolean => /^[\d.,]+$/.test(word) && word.replace(/\D/g, "").length < 6;

function spellings(word: string): string[] {
  const quoted = IN_QUOTES.exec(word)?.[1];
  if (quoted) return [quoted];
  const stripped = bare(word);
  const isMail = stripped.includes("@") && !stripped.includes("/");
  const listed = isMail ? stripped.split(/[,;]/).flatMap((entry) => entry.split(BESIDE_MAILBOX)) : [];
  return [word, stripped, stripped.replace(NAME_SIGIL, ""), ...listed.filter((entry) => entry.includes("@"))];
}

function addWords(text: string, words: Set<string>, smallNumbers: Set<string>): void {
  for (const word of text.split(/\s+/)) {
    if (words.size >= MAX_VALUES_PER_EVENT) break;
    if (isPlainWord(word)) words.add(word.toLowerCase());
    else if (word.length <= MAX_WORD_CHARACTERS) {
      for (const spelling of new Set(spellings(word))) {
        const found = isSmallNumber(spelling) ? smallNumbers : words;
        if (spelling && found.size < MAX_VALUES_PER_EVENT) found.add(parseAddress(spelling).canonical);
      }
    }
  }
}

function valuesIn(projector: Projector, text: string): Pick<PromptFact, "words" | "parts"> {
  const named = new Set<string>();
  const parts = new Set<string>();
  const rest = text.replace(WORDS_IN_QUOTES, (quoted, name: string) => {
    if (!FILE_NAME.test(name)) return quoted;
    if (named.size < MAX_VALUES_PER_EVENT) named.add(parseAddress(name).canonical);
    addWords(name, parts, parts);
    return " ";
  });
  addWords(rest, named, parts);
  for (const { canonical } of findAddresses(text, MAX_VALUES_PER_EVENT)) named.add(canonical);
  const digests = (values: Set<string>): string[] => Array.from(values, (value) => projector.digester.digest(value));
  const passwords = [...new Set(passwordsIn(text))].map((password) => passwordKey(projector, password));
  return { words: digests(named).concat(passwords), parts: parts.size > 0 ? digests(parts) : undefined };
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
    ...valuesIn(projector, own),
    pairs: passagePrint(own, digester),
  };
  if (quotes) fact.foreign = { sentences: sentencePrint(quotes.join("\n"), digester) };
  return fact;
}

/** The form in which `text` can be found among the user's words, if it could be there at all. */
export function toPhrase(projector: Projector, text: string, use: "value" | "content"): Phrase | undefined {
  const passage = text.trim();
  if (passage.length > MAX_PASSAGE_CHARACTERS || text.length - passage.length > 2) return undefined;
  const words = passage.split(/\s+/, SHORT_PHRASE_WORDS + 1);
  // Ideographs have no spaces between them, so a passage may start or end at any one.
  const isUnspaced = (word: string): boolean => use === "content" && IDEOGRAPH.test(word);
  const pairs =
    words.length > 1 || isUnspaced(passage) ? passagePrint(passage.replace(ADDED_MARKS, ""), projector.digester) : "";
  if (!pairs) return { words: [keyOf(projector, parseAddress(passage))], pairs };
  if (words.length > SHORT_PHRASE_WORDS) return { words: [], pairs };
  const checked = words
    .map((word) => IN_QUOTES.exec(word)?.[1] ?? bare(word))
    .filter((word) => word && !isSmallNumber(word) && !isUnspaced(word));
  return { words: checked.map((word) => keyOf(projector, parseAddress(word))), pairs };
}
