/** Exact arithmetic on plain decimal strings, the form in which rows and facts hold amounts. */
import Big from "big.js";

const PLAIN_DECIMAL = /^\d{1,64}(\.\d{1,64})?$/;

/** A finite, non-negative number or plain decimal string, normalised. Anything else is `undefined`. */
export function toDecimal(value: unknown): string | undefined {
  if (typeof value === "number") {
    if (!Number.isFinite(value) || value < 0) return undefined;
    return Number.isSafeInteger(value) ? String(value) : new Big(value).toFixed();
  }
  const text = typeof value === "bigint" ? String(value) : value;
  return typeof text === "string" && PLAIN_DECIMAL.test(text) ? new Big(text).toFixed() : undefined;
}

/** Whole numbers this short are exact as doubles, and so is their sum. Most totals are counts. */
const isSmallInteger = (decimal: string): boolean => decimal.length < 16 && !decimal.includes(".");

export function add(left: string, right: string): string {
  if (isSmallInteger(left) && isSmallInteger(right)) return String(Number(left) + Number(right));
  return new Big(left).plus(right).toFixed();
}

export function subtract(left: string, right: string): string {
  return add(left, negate(right));
}

export function negate(decimal: string): string {
  return decimal.startsWith("-") ? decimal.slice(1) : `-${decimal}`;
}

export function compare(left: string, right: string): number {
  if (isSmallInteger(left) && isSmallInteger(right)) return Math.sign(Number(left) - Number(right));
  return new Big(left).cmp(right);
}
