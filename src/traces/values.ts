/** Reading loosely typed JSON from other people's formats. */
import { ChainbrakeError } from "../errors.ts";
import { type Fields, isFields } from "../facts/fields.ts";

export { type Fields, isFields };

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function objectsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isFields) : [];
}

/** A non-empty string, or a number as one. */
export function nameOf(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** As `nameOf`, or empty. `String()` would throw on an object that has a key named toString. */
export const wordOf = (value: unknown): string => nameOf(value) ?? "";

/** The value that JSON text holds; anything else as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string") return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** Arguments given as an object or as JSON text; null where they are absent or cannot be read. */
export function argumentsOf(value: unknown): Fields | null {
  const args = decoded(value);
  return isFields(args) ? args : null;
}

/** Epoch milliseconds or a date's text, as ISO 8601. */
export function isoTime(value: unknown): string | undefined {
  const time = new Date(typeof value === "string" || typeof value === "number" ? value : Number.NaN);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}

export function invalid(cause: string): ChainbrakeError {
  return new ChainbrakeError("INVALID_TRACE", cause);
}

/** Puts `file:line` before an expected failure. */
export function placed(error: unknown, file: string, line?: number): unknown {
  if (!(error instanceof ChainbrakeError)) return error;
  return new ChainbrakeError(error.code, `${line === undefined ? file : `${file}:${line}`}: ${error.message}`);
}

/** Gives each name once; a repeat gets `#2`, `#3` and so on. */
export function distinctNames(): (name: string) => string {
  const uses = new Map<string, number>();
  return (name) => {
    let distinct = name;
    let count = uses.get(name) ?? 1;
    while (uses.has(distinct)) distinct = `${name}#${++count}`;
    uses.set(distinct, 1).set(name, count);
    return distinct;
  };
}
