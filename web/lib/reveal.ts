/** Finds the characters that could make a reviewer read one thing and approve another. */
import { INVISIBLE } from "../../src/invisible.ts";

export interface Piece {
  text: string;
  kind: "plain" | "invisible" | "look-alike";
}

const ORDINARY = /^[ -~\n\t]*$/;
/** Also odd spaces, the blank Braille cell, and code points with no agreed shape. */
const UNSEEN = new RegExp(`${INVISIBLE.source}|[\\p{Zs}\\u2800\\p{Co}\\p{Cn}]`, "u");
/** The scripts that share letter shapes with Latin. */
const KINDRED = /[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Armenian}\p{sc=Cherokee}\p{sc=Coptic}\p{sc=Lisu}]/gu;
const PHONETIC = /[\u0250-\u02af\u1d00-\u1d7f]/;
const ADDRESS = /[@/\\_]|\w\.\S|\S\.\w/;
/** Marks piled on one letter paint over the lines around it. */
const MOST_MARKS = 3;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

function piecesOfWord(word: string, isKindredProse: boolean): Piece[] {
  if (ORDINARY.test(word)) return [{ text: word, kind: "plain" }];
  const isAddress = ADDRESS.test(word);
  const mayBeKindred = isKindredProse && !/[a-z\d]/i.test(word);
  let marks = 0;
  return Array.from(word, (text): Piece => {
    marks = /\p{M}/u.test(text) ? marks + 1 : 0;
    if (ORDINARY.test(text)) return { text, kind: "plain" };
    if (UNSEEN.test(text) || marks > MOST_MARKS) return { text, kind: "invisible" };
    const imitates = /^[!-~]$/.test(text.normalize("NFKC")) || PHONETIC.test(text);
    const isLookAlike = isAddress || imitates || (!mayBeKindred && count(text, KINDRED) > 0);
    return { text, kind: isLookAlike ? "look-alike" : "plain" };
  });
}

/** Prose in any language stays plain. In what may be an address or a path, all that is not ASCII is marked. */
export function reveal(text: string): Piece[] {
  if (ORDINARY.test(text)) return [{ text, kind: "plain" }];
  const words = text.split(/([ \n\t]+)/);
  const isKindredProse = words.length > 1 && count(text, KINDRED) > count(text, /[a-z]/gi);
  const pieces: Piece[] = [];
  for (const piece of words.flatMap((word) => piecesOfWord(word, isKindredProse))) {
    const last = pieces.at(-1);
    if (last?.kind === piece.kind) last.text += piece.text;
    else if (piece.text) pieces.push(piece);
  }
  return pieces;
}

const MOST_CODES = 4;

export function codesOf(text: string): string {
  const characters = [...text];
  const codes = characters
    .slice(0, MOST_CODES)
    .map((character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`);
  return codes.join(" ") + (characters.length > MOST_CODES ? ` and ${characters.length - MOST_CODES} more` : "");
}

/** For where there can be no markup. */
export const spelledOut = (pieces: Piece[]): string =>
  pieces
    .map(({ text, kind }) => (kind === "plain" ? text : `${kind === "invisible" ? "" : text}[${codesOf(text)}]`))
    .join("");
