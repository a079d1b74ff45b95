import { once } from "node:events";
import { styleText } from "node:util";
import { INVISIBLE } from "../invisible.ts";

type Style = (text: string) => string;

/** `styleText` leaves the text plain under NO_COLOR and in a pipe. */
const style =
  (format: Parameters<typeof styleText>[0]): Style =>
  (text) =>
    styleText(format, text);

export const bold = style("bold");
export const dim = style("dim");
export const red = style("red");
export const green = style("green");
export const yellow = style("yellow");
export const blue = style("blue");
export const magenta = style("magenta");
export const cyan = style("cyan");

/** Spells out control and invisible characters, so that text from a trace cannot steer the terminal or hide. */
export function safeText(text: string): string {
  return text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** `safeText` for a message whose line breaks are our own. */
export function safeLines(text: string): string {
  return text.split("\n").map(safeText).join("\n");
}

/** Writes to standard output, and waits while its reader is behind. */
export async function print(text: string): Promise<void> {
  if (text && !process.stdout.write(text)) await once(process.stdout, "drain");
}
