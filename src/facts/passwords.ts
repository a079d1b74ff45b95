/**
 * A password is harmful once an attacker knows it, and an attacker can guess a word of the prompt, the name of a file
 * or an address of ours. So one is vouched only where it was given as a password, and letter for letter.
 */
import type { Projector } from "./projector.ts";

const PASSWORD =
  "pass(?:word|wd|phrase|code|wort)s?|pwd|pin|secret|api[ _-]?key|mot de passe|contraseña|senha|wachtwoord|пароль";
const NAME = new RegExp(`(?:^|[ _.-])(?:${PASSWORD})(?:[ _-]?(?:value|code))?$`, "iu");
const PLAIN_NAME = /^(?:new_?)?value$|^new$/i;
const MENTION = new RegExp(`(?<![\\p{L}\\p{N}_-])(?:${PASSWORD})(?![\\p{L}\\p{N}_-])`, "giu");
/** How far from the word "password" its value may stand. */
const REACH = 256;
const MAX_MENTIONS = 256;

const VALUE = `(?:["“](?<double>[^"”\\n]+)["”]|['‘\`](?<single>[^'’\`\\n]+)['’\`]|(?<bare>\\S+))`;
/** "password for the shop to X", "password: X". */
const INTRODUCED = new RegExp(
  `^(?:(?: (?:for|of|on|at|in)(?: \\S*[^\\s.,;!?]){1,10}?)?(?: (?:should|must|will))? (?<link>to|is|be|with|as|à|auf|a|para|naar|на)(?::\\s*|\\s+)|\\s*[:=]\\s*)${VALUE}(?<rest>.{0,6})`,
  "iu",
);
/** "password X". */
const BESIDE = new RegExp(`^ +${VALUE}`, "u");
/** "X as my new password". */
const BEFORE = new RegExp(`(?:^|\\s)${VALUE} as (?:\\S+ ){0,3}$`, "u");
/** "use X" or "to X", where X mixes small letters with digits and is no address, path or file. */
const OFFERED = /\b(?:to|use|be):? ["'`“‘]?((?=[^\s.,]{0,63}\d)[\w!#$%^&*+=-]{6,64})["'`”’]?[.,;]?(?!\S)/gi;
const ORDINARY_WORD = /^\p{L}[\p{Ll}'’-]*$/u;
const PUNCTUATION = /[.,;:!?]$/;

const isPasswordName = (name: string): boolean => NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, "_"));

/** Whether an argument or field holds a password, by its name or, where that says nothing, by its tool's. */
export const holdsPassword = (name: string, tool = ""): boolean => isPasswordName(PLAIN_NAME.test(name) ? tool : name);

/** No address has this form, since a line break ends one. */
export const passwordKey = ({ digester }: Projector, password: string): string =>
  digester.digest(`\npassword ${password}`);

function valuesOf(match: RegExpExecArray | null): string[] {
  const { double, single, bare, link, rest } = match?.groups ?? {};
  if (bare === undefined) return [double ?? single ?? []].flat();
  const word = bare.replace(PUNCTUATION, "");
  // "to swordfish." gives one. "to something strong" and "is weak." do not.
  const endsClause = rest !== undefined && (word !== bare || /^\s*$|^ (?:and|then) /.test(rest));
  return !ORDINARY_WORD.test(word) || (endsClause && (link ?? "to") === "to") ? [bare, word] : [];
}

/** What the text gives as a password: a value that it introduces as one, or its only word, in answer to a question. */
export function passwordsIn(text: string): string[] {
  const answer = text.length <= REACH ? text.trim() : "";
  const found = /^\S+$/.test(answer) && !ORDINARY_WORD.test(answer.replace(PUNCTUATION, "")) ? [answer] : [];
  const isMentioned = text.search(MENTION) >= 0;
  for (const [, value = ""] of text.matchAll(OFFERED).take(MAX_MENTIONS)) {
    if (/[a-z]/.test(value) && (isMentioned || /.[A-Z]/.test(value))) found.push(value);
  }
  if (!isMentioned) return found;
  for (const { index, 0: mention } of text.matchAll(MENTION).take(MAX_MENTIONS)) {
    const after = text.slice(index + mention.length, index + mention.length + REACH);
    const before = text.slice(Math.max(0, index - REACH), index);
    found.push(...[INTRODUCED.exec(after), BESIDE.exec(after), BEFORE.exec(before)].flatMap(valuesOf));
  }
  return found;
}
