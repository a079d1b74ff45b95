/** Prepares JSON Logic for json-logic-engine's interpreter. Its `build` generates code, and is never called. */
import { defaultMethods, LogicEngine } from "json-logic-engine";
import {
  isAbsent,
  OPERATORS,
  type Operation,
  type Operator,
  ORDERINGS,
  operationOf,
  pathOf,
  present,
  stillNeeded,
} from "./operators.ts";
import { asNumeric, list, numeric, order, text, truthy } from "./values.ts";

export type Evaluator<Data> = (data: Data) => unknown;
/** Gives the reader for a path, once, when a rule is compiled. */
export type Resolver<Data> = (path: string) => Evaluator<Data>;

const libraryMethods = defaultMethods as Record<string, unknown>;
const engine = new LogicEngine(
  {
    ...Object.fromEntries(
      Object.entries(OPERATORS).map(([name, { method }]) => [name, method ?? libraryMethods[name]]),
    ),
    prepared: { lazy: true, method: (evaluate: Evaluator<unknown>, data: unknown) => evaluate(data) },
  },
  { disableInline: true },
);
engine.truthy = truthy;

function interpreted<Data>(logic: unknown): Evaluator<Data> {
  return (data) => {
    // After 500 new nodes in a row the library stops caching its closures, for good.
    engine.missesSinceSeen = 0;
    return engine.run(logic, data);
  };
}

function checked<Data>(logic: unknown, check: Operator["operand"], of: string, resolve?: Resolver<Data>) {
  const evaluate = compileLogic(logic, resolve);
  const name = pathOf(logic) || `an operand of "${of}"`;
  return check ? (data: Data) => check(evaluate(data), name) : evaluate;
}

/** `var`, `missing` and `missing_some`, with their paths resolved ahead of time. */
function reading<Data>({ name, operands }: Operation, resolve: Resolver<Data>): Evaluator<Data> | undefined {
  if (name === "var") {
    const path = String(operands[0]);
    const read = resolve(path);
    const fallback = operands.length > 1 ? compileLogic(operands[1], resolve) : undefined;
    return (data) => read(data) ?? present(read(data), path, fallback?.(data));
  }
  if (name !== "missing" && name !== "missing_some") return undefined;
  const paths = (name === "missing" ? operands : operands.slice(1)).flat().map(String);
  const readers = paths.map(resolve);
  const absent = (data: Data) => paths.filter((_, index) => isAbsent(readers[index]?.(data)));
  if (name === "missing") return absent;
  const needed = compileLogic(operands[0], resolve);
  return (data) => stillNeeded(needed(data), paths.length, absent(data));
}

/** A fact against a number: most of what policies hold, so it skips the interpreter. */
function threshold<Data>({ name, operands }: Operation, resolve: Resolver<Data>): Evaluator<Data> | undefined {
  const signs = ORDERINGS[name];
  const [left, right] = operands;
  const path = pathOf(left);
  const bound = asNumeric(right);
  if (!signs || operands.length !== 2 || path === undefined || typeof bound !== "number") return undefined;
  const read = operationOf(left)?.operands.length === 1 ? resolve(path) : compileLogic(left, resolve);
  const [below, at, above] = [-1, 0, 1].map((sign) => signs.includes(sign));
  return (data) => {
    const value = read(data);
    const gap = Number.isFinite(value) ? (value as number) - bound : order(numeric(value, path), bound);
    return gap < 0 ? below : gap > 0 ? above : at;
  };
}

function conjunction<Data>({ name, operands }: Operation, resolve: Resolver<Data>): Evaluator<Data> | undefined {
  if (name !== "and") return undefined;
  const parts = operands.map((operand) => compileLogic(operand, resolve));
  return (data) => {
    let value: unknown;
    for (const part of parts) {
      value = part(data);
      if (value !== true && !truthy(value)) break;
    }
    return value;
  };
}

function checkFor(name: string, operator: Operator, index: number): Operator["operand"] {
  if (name === "substr") return index === 0 ? text : numeric;
  return operator.iterates && index === 0 ? list : operator.operand;
}

/** Without `resolve`, and inside an operator that iterates, paths are read from the data itself. */
export function compileLogic<Data>(logic: unknown, resolve?: Resolver<Data>): Evaluator<Data> {
  if (Array.isArray(logic)) {
    if (logic.every((item) => typeof item !== "object")) return () => logic;
    return interpreted(logic.map((item) => ({ prepared: compileLogic(item, resolve) })));
  }
  const operation = operationOf(logic);
  if (!operation) return () => logic;
  const { name, operands } = operation;
  const operator = Object.hasOwn(OPERATORS, name) ? OPERATORS[name] : undefined;
  if (!operator) throw new Error(`unknown operator "${name}"`);

  const direct =
    resolve && (reading(operation, resolve) ?? threshold(operation, resolve) ?? conjunction(operation, resolve));
  if (direct) return direct;
  const prepared = operands.map((operand, index) => {
    const perItem = operator.iterates && index === 1;
    return { prepared: checked(operand, checkFor(name, operator, index), name, perItem ? undefined : resolve) };
  });
  return interpreted({ [name]: prepared });
}

/** Evaluates JSON Logic over plain data, as strictly as a policy's rules are. */
export const evaluateLogic = (logic: unknown, data: unknown = null): unknown => compileLogic(logic)(data);
