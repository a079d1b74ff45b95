/** The closed list of operators: what each takes, and the strict methods that replace the library's lenient ones. */
import Big from "big.js";
import { descend, fromBig, list, looselyEqual, type Numeric, numeric, order, same, scalar, text } from "./values.ts";

export interface Operator {
  /** The least and the most operands. */
  arity: readonly [number, number];
  /** Checks and converts an operand before the method sees it. */
  operand?(value: unknown, name: string): unknown;
  /** Left out, the library's own method is used. */
  method?(operands: never, data: unknown): unknown;
  /** Its first operand is a list, and its second is evaluated for each item. */
  iterates?: true;
}

const ANY = Number.POSITIVE_INFINITY;

/** The signs of `left - right` for which each ordering holds. */
export const ORDERINGS: Readonly<Record<string, readonly number[]>> = {
  "<": [-1],
  "<=": [-1, 0],
  ">": [1],
  ">=": [0, 1],
};

const ordering = (signs: readonly number[]): Operator => ({
  arity: [2, 3],
  operand: numeric,
  method: ([first, second, third]: [Numeric, Numeric, Numeric?]) =>
    signs.includes(order(first, second)) && (third === undefined || signs.includes(order(second, third))),
});

const equality = (equal: (left: unknown, right: unknown) => boolean): Operator => ({
  arity: [2, 2],
  operand: scalar,
  method: ([left, right]: unknown[]) => equal(left, right),
});

const arithmetic = (arity: Operator["arity"], step: (left: Big, right: Big) => Big, alone = (only: Big) => only) => ({
  arity,
  operand: numeric,
  method(operands: Numeric[]) {
    const result = operands.map((operand) => new Big(operand)).reduce(step);
    return numeric(fromBig(operands.length === 1 ? alone(result) : result), "a result of arithmetic");
  },
});

function divisor(value: Big): Big {
  if (value.eq(0)) throw new Error("a divisor is zero");
  return value;
}

function contains([needle, haystack]: unknown[]): boolean {
  const sought = 'the first operand of "in"';
  if (typeof haystack === "string") return haystack.includes(text(needle, sought));
  scalar(needle, sought);
  return list(haystack, 'the second operand of "in"').some((item) => same(item, needle));
}

export const keysOf = (path: unknown): string[] =>
  path === null || path === "" ? [] : text(path, "a path").split(".");
export const isAbsent = (value: unknown): boolean => value === undefined || value === null || value === "";

/** A default stands in for null too, which is how models often leave an argument out. */
export function present(value: unknown, name: string, fallback: unknown): unknown {
  const found = fallback === undefined ? value : (value ?? fallback);
  if (found === undefined) throw new Error(`${name} is missing`);
  return found;
}

const missing = (paths: unknown[], data: unknown): unknown[] =>
  paths.flat().filter((path) => isAbsent(descend(data, keysOf(path))));

export const stillNeeded = (needed: unknown, asked: number, absent: unknown[]): unknown[] =>
  order(asked - absent.length, numeric(needed, 'the first operand of "missing_some"')) >= 0 ? [] : absent;

export const OPERATORS: Readonly<Record<string, Operator>> = {
  var: {
    arity: [0, 2],
    method: ([path = "", fallback]: unknown[], data) =>
      present(descend(data, keysOf(path)), "a field of an item", fallback),
  },
  missing: { arity: [0, ANY], method: missing },
  missing_some: {
    arity: [2, 2],
    method: ([needed, paths]: [unknown, unknown[]], data) =>
      stillNeeded(needed, list(paths, 'the second operand of "missing_some"').length, missing(paths, data)),
  },
  if: { arity: [0, ANY] },
  "?:": { arity: [3, 3] },
  and: { arity: [1, ANY] },
  or: { arity: [1, ANY] },
  "!": { arity: [1, 1] },
  "!!": { arity: [1, 1] },
  "==": equality(looselyEqual),
  "!=": equality((left, right) => !looselyEqual(left, right)),
  "===": equality((left, right) => left === right),
  "!==": equality((left, right) => left !== right),
  ...Object.fromEntries(Object.entries(ORDERINGS).map(([name, signs]) => [name, ordering(signs)])),
  "+": arithmetic([1, ANY], (left, right) => left.plus(right)),
  "-": arithmetic(
    [1, 2],
    (left, right) => left.minus(right),
    (only) => only.neg(),
  ),
  "*": arithmetic([1, ANY], (left, right) => left.times(right)),
  "/": arithmetic([2, 2], (left, right) => left.div(divisor(right))),
  "%": arithmetic([2, 2], (left, right) => left.mod(divisor(right))),
  min: arithmetic([1, ANY], (left, right) => (left.lt(right) ? left : right)),
  max: arithmetic([1, ANY], (left, right) => (left.gt(right) ? left : right)),
  in: { arity: [2, 2], method: contains },
  cat: { arity: [0, ANY], operand: text },
  substr: { arity: [2, 3] },
  merge: { arity: [0, ANY] },
  map: { arity: [2, 2], iterates: true },
  filter: { arity: [2, 2], iterates: true },
  reduce: { arity: [3, 3], iterates: true },
  all: { arity: [2, 2], iterates: true },
  some: { arity: [2, 2], iterates: true },
  none: { arity: [2, 2], iterates: true },
};

export interface Operation {
  name: string;
  operands: unknown[];
}

/** The operator and operands of a node, or `undefined` for a constant or a list. */
export function operationOf(logic: unknown): Operation | undefined {
  if (typeof logic !== "object" || logic === null || Array.isArray(logic)) return undefined;
  const [name = "", operands] = Object.entries(logic)[0] ?? [];
  return { name, operands: Array.isArray(operands) ? operands : [operands] };
}

/** The path of a `var` that names one outright. */
export function pathOf(logic: unknown): string | undefined {
  const operation = operationOf(logic);
  const path = operation?.name === "var" ? operation.operands[0] : undefined;
  return typeof path === "string" ? path : undefined;
}
