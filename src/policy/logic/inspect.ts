/** Checks a rule's expression without running it, and finds what it reads. */
import { type Place, unknown } from "../place.ts";
import { OPERATORS, type Operation, operationOf, pathOf } from "./operators.ts";
import { asNumeric, numeric } from "./values.ts";

export interface Inspector {
  path(text: string, place: Place): void;
  /** A constant that the value at `path` is tested for. */
  constant(path: string, value: unknown, place: Place): void;
}

const EQUALITIES = ["==", "===", "!=", "!==", "in"];

function arityFault({ name, operands }: Operation, [least, most]: readonly [number, number]): string | undefined {
  if (operands.length >= least && operands.length <= most) return undefined;
  const wanted = least === most ? least : Number.isFinite(most) ? `${least} to ${most}` : `at least ${least}`;
  return `"${name}" takes ${wanted} operand${most === 1 || wanted === "at least 1" ? "" : "s"}, not ${operands.length}`;
}

/** The operands that name paths. */
function pathOperands({ name, operands }: Operation): unknown[] {
  if (name === "var") return [operands[0]];
  if (name === "missing") return operands.flat();
  return name === "missing_some" ? operands.slice(1).flat() : [];
}

export function inspectLogic(logic: unknown, place: Place, inspector: Inspector, perItem = false): void {
  if (Array.isArray(logic)) {
    for (const [index, item] of logic.entries()) inspectLogic(item, place.at(index), inspector, perItem);
    return;
  }
  const operation = operationOf(logic);
  if (!operation) return;
  const { name, operands } = operation;
  const keys = Object.keys(logic as object);
  const here = place.at(name);
  const operator = Object.hasOwn(OPERATORS, name) ? OPERATORS[name] : undefined;
  const fault =
    keys.length !== 1
      ? `an expression has one operator, not ${keys.length}; join several with "and"`
      : operator
        ? arityFault(operation, operator.arity)
        : unknown("operator", name, Object.keys(OPERATORS));
  if (fault) here.fault(fault);
  if (fault || !operator) return;

  for (const path of pathOperands(operation)) {
    if (perItem) {
      if (String(path).startsWith("context."))
        here.fault(`"${path}" is out of reach: paths here are relative to the item`);
    } else if (typeof path === "string") inspector.path(path, here);
    else here.fault(`"${name}" needs a path written out as text, so that it can be checked`);
  }
  const listed = Array.isArray((logic as Record<string, unknown>)[name]);
  for (const [index, operand] of operands.entries()) {
    const at = listed ? here.at(index) : here;
    const isConstant = !operationOf(operand);
    if (operator.operand === numeric && isConstant && asNumeric(operand) === undefined) {
      at.fault(`"${name}" needs numbers, not ${JSON.stringify(operand)}`);
    }
    if (
      isConstant &&
      String(operand).startsWith("context.") &&
      !/^(var|missing)/.test(name) &&
      !Array.isArray(operand)
    ) {
      at.fault(`"${operand}" is text here; to read it, write { "var": "${operand}" }`);
    }
    const other = EQUALITIES.includes(name) && !perItem ? pathOf(operands[1 - index]) : undefined;
    // As the first operand of "in", a constant is only a part of the text.
    if (other && isConstant && (name !== "in" || Array.isArray(operand))) {
      for (const value of [operand].flat()) inspector.constant(other, value, at);
    }
    inspectLogic(operand, at, inspector, perItem || (operator.iterates === true && index === 1));
  }
}
