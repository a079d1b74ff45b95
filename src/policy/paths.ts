/** The paths that rules may read. */
import { LABELS } from "../events/types.ts";
import { toDecimal } from "../facts/decimal.ts";
import { hint } from "./place.ts";
import type { FactPath } from "./types.ts";

const ACTION = ["tool", "effect", "destination", "destinations", "destinationClasses", "external"] as const;
const TASK = ["agent", "principal", "tenant", "environment", "workflow"] as const;
const COUNTS = ["calls", "succeeded"] as const;
const FIELDS = ["numericSums", "numericMaximums", "argValues", "succeededValues"] as const;
const TOOL_FACTS = [...COUNTS, ...FIELDS, "before", "upTo"] as const;

export class PathError extends Error {}

/** A fact, and the keys to follow inside it: `length` or an index, where the fact is a list. */
export interface Reading {
  path: FactPath;
  inside: string[];
}

export const isList = (path: FactPath): boolean =>
  "name" in path && ["destinations", "destinationClasses", "argValues", "succeededValues"].includes(path.name);

export const isNumeric = (path: FactPath): boolean => "key" in path && path.kind !== "order" && !isList(path);

function choose<Name extends string>(word: string | undefined, choices: readonly Name[]): Name {
  if (choices.includes(word as Name)) return word as Name;
  if (word === undefined) throw new PathError(`it must go on with one of: ${choices.join(", ")}`);
  throw new PathError(`there is no "${word}"${hint(word, choices)}`);
}

function end<Value>(value: Value, rest: readonly string[]): Value {
  if (rest.length > 0) throw new PathError(`it must end before "${rest[0]}"`);
  return value;
}

function joined(segments: readonly string[], what: string): string {
  if (segments.length === 0) throw new PathError(`it must go on with ${what}`);
  return segments.join(".");
}

/** Keys and fields may hold dots themselves, so the name of the fact marks where the key ends. */
function toolFact(segments: string[], base: Pick<FactPath, "text" | "slot">): FactPath {
  const marker = segments.findIndex((segment, index) => index > 0 && TOOL_FACTS.some((name) => name === segment));
  const at = Math.max(marker, 1);
  const key = joined(segments.slice(0, at), "a tool");
  const name = choose(segments[at], TOOL_FACTS);
  const rest = segments.slice(at + 1);
  if (name === "calls" || name === "succeeded") return end({ ...base, kind: "count", key, name }, rest);
  if (name === "before") return { ...base, kind: "order", key, other: joined(rest, "another tool") };
  if (name !== "upTo") return { ...base, kind: "field", key, name, field: joined(rest, "a field") };

  const bound = toDecimal(rest.at(-2)?.replace("_", "."));
  if (bound === undefined || rest.length < 3) throw new PathError("it must end like upTo.amount.499_99.calls");
  const field = rest.slice(0, -2).join(".");
  return { ...base, kind: "band", key, field, bound, name: choose(rest.at(-1), ["calls", "sum"]) };
}

function factPath(text: string): FactPath {
  const base = { text, slot: 0 };
  const [root, area, ...segments] = text.split(".");
  if (root !== "context") throw new PathError('a path starts with "context", as in context.action.args.amount');
  const name = choose(area, ["action", "run", "task", "output", "input"]);
  if (name === "output" || name === "input") return { ...base, kind: "payload", name, keys: segments };
  const [first, ...rest] = segments;
  if (name === "task") return end({ ...base, kind: "task", name: choose(first, TASK) }, rest);
  if (name === "action") {
    const part = choose(first, [...ACTION, "args"]);
    if (part === "args") return { ...base, kind: "payload", name: part, keys: rest };
    return end({ ...base, kind: "action", name: part }, rest);
  }
  if (choose(first, ["tools", "labels"]) === "tools") return toolFact(rest, base);
  return end({ ...base, kind: "label", label: choose(rest[0], LABELS) }, rest.slice(1));
}

const INSIDE_LIST = /^(.*\.(?:action\.(?:destinations|destinationClasses)|(?:arg|succeeded)Values\..+))\.(length|\d+)$/;

/** Throws a PathError that says what is wrong. The caller numbers the slot. */
export function parsePath(text: string): Reading {
  const [, listText, key] = INSIDE_LIST.exec(text) ?? [];
  const whole = listText === undefined ? undefined : factPath(listText);
  return whole && key && isList(whole) ? { path: whole, inside: [key] } : { path: factPath(text), inside: [] };
}

export const readsAction = (path: FactPath): boolean =>
  path.kind === "action" || (path.kind === "payload" && path.name === "args");

/** The list in a tool's labels that must hold the field. */
export const declaringList = (path: FactPath): "ids" | "amounts" => (isList(path) ? "ids" : "amounts");
