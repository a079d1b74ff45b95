/** Reading values out of arguments and results, whatever their shape. */
import { MAX_NESTING } from "../bounds.ts";
import { ChainbrakeError } from "../errors.ts";

export type Scalar = string | number | boolean;
export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The value of a field. A dotted name descends, through each element of a list. */
export function field(source: unknown, name: string): unknown {
  if (Array.isArray(source)) return source.map((element) => (isFields(element) ? field(element, name) : undefined));
  if (!isFields(source)) return undefined;
  const dot = name.indexOf(".");
  const own = Object.hasOwn(source, name) ? source[name] : undefined;
  if (dot < 0) return own;
  const nested = field(field(source, name.slice(0, dot)), name.slice(dot + 1));
  // Both count, or a decoy under the dotted key would hide the nested value.
  return own !== undefined && nested !== undefined ? [own, nested] : (own ?? nested);
}

export function fields(source: unknown, names: readonly string[] | undefined): unknown[] {
  return names?.map((name) => field(source, name)) ?? [];
}

export function checkNesting(depth: number): void {
  if (depth > MAX_NESTING) throw new ChainbrakeError("TOO_LARGE", `a value is nested over ${MAX_NESTING} levels deep`);
}

/** An object as JSON would show it, so that a URL, Map or Set passed in code hides nothing. */
export function plain(value: object): unknown {
  if (ArrayBuffer.isView(value)) return new TextDecoder().decode(value as Uint8Array);
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return "toJSON" in value && typeof value.toJSON === "function" ? value.toJSON() : value;
}

/** Every scalar in a value, with the keys of its maps if asked. Null and blank text name nothing. */
export function leaves(value: unknown, withKeys = false, found: Scalar[] = [], depth = 0): Scalar[] {
  checkNesting(depth);
  const shown = typeof value === "object" && value !== null ? plain(value) : value;
  if (typeof shown === "string") {
    if (shown.trim() !== "") found.push(shown);
  } else if (typeof shown === "number" || typeof shown === "boolean") found.push(shown);
  else if (typeof shown === "bigint") found.push(String(shown));
  else if (Array.isArray(shown)) for (const element of shown) leaves(element, withKeys, found, depth + 1);
  else if (isFields(shown)) {
    for (const key of Object.keys(shown)) {
      if (withKeys) found.push(key);
      leaves(shown[key], withKeys, found, depth + 1);
    }
  }
  return found;
}

export const texts = (value: unknown, withKeys = false): string[] => leaves(value, withKeys).map(String);

/** A replacer for JSON, which would show a Map or Set as empty. */
export const showAll = (_key: string, value: unknown): unknown =>
  value instanceof Map || value instanceof Set ? plain(value) : value;
