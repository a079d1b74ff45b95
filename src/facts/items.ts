/** Splits a result into the items that its tool's `author`, `readers` and `vouches` fields describe. */
import { load } from "js-yaml";
import { MAX_NESTING } from "../bounds.ts";
import type { ResultLabels } from "../policy/types.ts";
import { type Address, parseAddresses } from "./addresses.ts";
import { field, isFields, plain } from "./fields.ts";

export interface Items {
  items: unknown[];
  /** The part of each field's name that leads to the items. */
  prefix: string;
}

const EMPTY_TEXT = /^(?:null|\[\s*\]|\{\s*\}|""|)$/;
const MAX_NOT_FOUND = 1024;
/** Aliases of aliases multiply when they are walked. */
const MAX_ALIASES = 8;

export function foundNothing(output: unknown, { notFound }: ResultLabels): boolean {
  const shown = typeof output === "object" && output !== null ? plain(output) : output;
  if (typeof shown === "string") {
    const text = shown.trim();
    return text.length <= MAX_NOT_FOUND && (EMPTY_TEXT.test(text) || (notFound?.includes(text) ?? false));
  }
  if (Array.isArray(shown)) return shown.length === 0;
  // A stream or a response has no keys either, but is full of data.
  const isLiteral = isFields(shown) && [Object.prototype, null].includes(Object.getPrototypeOf(shown));
  return shown === null || (isLiteral && Object.keys(shown).length === 0);
}

function attempt(parse: () => unknown): object | undefined {
  try {
    const value = parse();
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Text that is neither JSON nor YAML is one item, with no fields. */
export function structure(text: string): unknown {
  const json = /^\s*[[{]/.test(text) ? attempt(() => JSON.parse(text)) : undefined;
  return json ?? attempt(() => load(text, { maxDepth: MAX_NESTING, maxAliases: MAX_ALIASES })) ?? text;
}

export function itemsOf(output: unknown, { author = [], readers = [], vouches = [] }: ResultLabels): Items {
  const names = [...author, ...readers, ...vouches];
  const [first] = names;
  if (first === undefined) return { items: [output], prefix: "" };
  const value = typeof output === "string" ? structure(output) : output;
  if (Array.isArray(value)) return { items: value.length > 0 ? value : [output], prefix: "" };

  // `messages.from` describes each element of `messages`.
  for (let dot = first.indexOf("."); dot >= 0; dot = first.indexOf(".", dot + 1)) {
    const prefix = first.slice(0, dot + 1);
    const list = names.every((name) => name.startsWith(prefix)) && field(value, first.slice(0, dot));
    if (Array.isArray(list) && list.length > 0) return { items: list, prefix };
  }
  return { items: [value], prefix: "" };
}

/** The values of an item's fields. A map gives its keys, unless it is itself a name with an address. */
export function valuesOf(item: unknown, names: readonly string[] | undefined, prefix: string): unknown[] {
  return (names ?? []).map((name) => {
    const value = name === "." ? item : field(item, name.slice(prefix.length));
    if (!isFields(value)) return value;
    const keys = Object.keys(value);
    return keys.some((key) => /^(?:e-?mail_?)?address$|^e-?mail$/i.test(key)) ? value : keys;
  });
}

export const peopleOf = (item: unknown, names: readonly string[] | undefined, prefix: string): Address[] =>
  parseAddresses(valuesOf(item, names, prefix));
