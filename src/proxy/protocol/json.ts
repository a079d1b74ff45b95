/** JSON that keeps every digit. A 64-bit id must reach the server as it was sent, and a double would round it. */
import { checkNesting } from "../../facts/fields.ts";

interface RawNumber {
  rawJSON: string;
}

const { rawJSON, isRawJSON } = JSON as unknown as {
  rawJSON(text: string): RawNumber;
  isRawJSON(value: unknown): value is RawNumber;
};

/** A number, rather than digits in a string, that may not survive as a double. A false match only costs time. */
const LONG_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d{3})/;

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source ?? "";
  const isRounded = typeof value === "number" && String(value) !== source && LONG_NUMBER.test(`:${source}`);
  return isRounded ? rawJSON(source) : value;
}

/** `JSON.stringify` writes the result back with the same digits. */
export const parseExact = (text: string): unknown => JSON.parse(text, LONG_NUMBER.test(text) ? keepDigits : undefined);

/** The value as the guard reads it: a number that no double holds is its decimal string. */
export function readable(value: unknown, depth = 0): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (isRawJSON(value)) return value.rawJSON;
  checkNesting(depth);
  if (Array.isArray(value)) return value.map((element) => readable(element, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, readable(inner, depth + 1)]));
}
