import { configure } from "safe-stable-stringify";
import { ChainbrakeError } from "../errors.ts";
import { showAll } from "../facts/fields.ts";
import type { Digester } from "../facts/types.ts";

const stringify = configure({ bigint: true, circularValue: Error });

/** The same text for the same content, whatever the order of its keys. */
export function stableJson(value: unknown): string {
  try {
    return stringify(value, showAll) ?? "null";
  } catch (cause) {
    // Going on past a cycle would walk every path through linked objects, which are too many.
    throw new ChainbrakeError("TOO_LARGE", "a value refers to itself, or is too deep or large to read", { cause });
  }
}

export const digestOf = (digester: Digester, purpose: string, value: unknown): string =>
  digester.digest(typeof value === "string" ? `${purpose} text ${value}` : `${purpose} json ${stableJson(value)}`);
