/** Small pieces that every view for people shares. */
import wrapAnsi from "wrap-ansi";
import type { Decision } from "../../policy/types.ts";
import { green, red, safeText, yellow } from "../terminal.ts";

export const DECISION_STYLE: Record<Decision, (text: string) => string> = {
  allow: green,
  warn: yellow,
  require_approval: yellow,
  block: red,
};

export const DECISION_MARK: Record<Decision, string> = { allow: "●", warn: "▲", require_approval: "◆", block: "✖" };

export const width = (): number => Math.max(60, Math.min(process.stdout.columns || 100, 110));

const numbers = new Intl.NumberFormat("en-US");
export const number = (value: number): string => numbers.format(value);
export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Text from a trace, made safe and cut to a length that a line can hold. */
export function clipped(text: string, length = 60): string {
  return safeText(text.length > length ? `${text.slice(0, length - 1)}…` : text);
}

/** Lines of at most `columns`, broken between words where possible. */
export const wrapped = (text: string, columns: number): string[] =>
  wrapAnsi(text, Math.max(columns, 20), { hard: true }).split("\n");

export const joinLines = (lines: string[]): string => lines.map((line) => `${line.trimEnd()}\n`).join("");
