/** Strict readings of the values that rules compare. Errors name an operand, and never hold its value. */
import Big from "big.js";

/** A number, or a decimal string where no number holds the value exactly. */
export type Numeric = number | string;

const SIGNED_DECIMAL = /^-?\d{1,400}(\.\d{1,400})?$/;
/** A decimal this short survives the trip through a double. */
const EXACT_LENGTH = 15;

export function fromBig(value: Big): Numeric {
  const number = value.toNumber();
  return Number.isFinite(number) && value.eq(number) ? number + 0 : value.toFixed();
}

export function asNumeric(value: unknown): Numeric | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? value : undefined;
  const text = typeof value === "bigint" ? String(value) : value;
  if (typeof text !== "string" || !SIGNED_DECIMAL.test(text)) return undefined;
  return text.length <= EXACT_LENGTH ? Number(text) : fromBig(new Big(text));
}

export function refuse(name: string, value: unknown, wanted: string): never {
  throw new Error(value === undefined ? `${name} is missing` : `${name} is not ${wanted}`);
}

export const numeric = (value: unknown, name: string): Numeric => asNumeric(value) ?? refuse(name, value, "a number");

export function order(left: Numeric, right: Numeric): number {
  return typeof left === "number" && typeof right === "number" ? Math.sign(left - right) : new Big(left).cmp(right);
}

/** A list in place of a name would otherwise slip past every test for that name. */
export function scalar(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? refuse(name, value, "a single value") : value;
}

export const list = (value: unknown, name: string): unknown[] =>
  Array.isArray(value) ? value : refuse(name, value, "a list");

export function text(value: unknown, name: string): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : refuse(name, value, "text");
}

/** A number equals the decimal string that spells it. Two strings are compared as text. */
export function same(left: unknown, right: unknown): boolean {
  if (typeof left === typeof right) return left === right;
  const number = asNumeric(left);
  return number !== undefined && number === asNumeric(right);
}

export function looselyEqual(left: unknown, right: unknown): boolean {
  if (left !== null && right !== null && (typeof left === "boolean") !== (typeof right === "boolean")) {
    throw new Error("true or false is compared with a value of another type");
  }
  return same(left, right);
}

export const truthy = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));

/** Follows own properties only, so that no path reaches a prototype. */
export function descend(data: unknown, keys: readonly string[]): unknown {
  let value = data;
  for (const key of keys) {
    if (value === null || value === undefined || !Object.hasOwn(value as object, key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return value;
}
