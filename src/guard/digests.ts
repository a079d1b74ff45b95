import { configure } from "safe-stable-stringify";
import { plain } from "../facts/fields.ts";
import type { Digester } from "../facts/types.ts";

const stringify = configure({ bigint: true });
const showAll = (_key: string, value: unknown): unknown =>
  value instanceof Map || value instanceof Set ? plain(value) : value;

/** The same text for the same content, whatever the order of its keys. */
export const stableJson = (value: unknown): string => stringify(value, showAll) ?? "null";

export const digestOf = (digester: Digester, purpose: string, value: unknown): string =>
  digester.digest(typeof value === "string" ? `${purpose} text ${value}` : `${purpose} json ${stableJson(value)}`);
