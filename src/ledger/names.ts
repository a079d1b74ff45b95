/** Any JavaScript string as text that both databases can store and index, with no two alike. */
import { hash } from "node:crypto";
import { ChainbrakeError } from "../errors.ts";

/** A tenant, a scope and a key of this length together fit in one entry of a PostgreSQL index. */
const MAX_STORED_CHARACTERS = 256;
const ESCAPE = "\x01";
const SHORTENED = `${ESCAPE}#`;
const UNSTORABLE = new RegExp(`[\\0${ESCAPE}\\p{Surrogate}]`, "gu");
const ESCAPED = new RegExp(`${ESCAPE}([0-9a-f]{4})`, "g");

/** The scope of rows that a tenant's tasks share, and of records about no task. */
export const SHARED = "";
/** The scope of tombstones, which stand in for the records of pruned tasks. */
export const PRUNED = `${ESCAPE}pruned`;
/** No stored name or row holds this. */
export const SEPARATOR = `${ESCAPE}|`;

export function escapeName(name: string): string {
  if (name.search(UNSTORABLE) < 0) return name;
  return name.replace(UNSTORABLE, (unit) => ESCAPE + unit.charCodeAt(0).toString(16).padStart(4, "0"));
}

export const unescapeName = (stored: string): string =>
  stored.replace(ESCAPED, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

/** A long name keeps its start, so that it is still found by prefix, and ends in a digest of the whole. */
export function storedName(name: string): string {
  const escaped = escapeName(name);
  if (escaped.length <= MAX_STORED_CHARACTERS) return escaped;
  return escaped.slice(0, MAX_STORED_CHARACTERS).toWellFormed() + SHORTENED + hash("sha256", escaped, "base64url");
}

export const isShortened = (stored: string): boolean => stored.length > MAX_STORED_CHARACTERS;

export const taskScope = (task: string): string => (task === "" ? SHORTENED : storedName(task));

export const recordScope = (task: string): string => (task === "" ? SHARED : storedName(task));

export function storedTenant(tenant: string): string {
  const stored = storedName(tenant);
  if (!isShortened(stored)) return stored;
  throw new ChainbrakeError("TOO_LARGE", `A tenant's name may have ${MAX_STORED_CHARACTERS} characters at most.`);
}
