/** Checks a file against its schema, and words the faults for the file's author. */
import type * as z from "zod";
import { descend } from "./logic/values.ts";
import { hint, type Key, type Place, type Placed, unknown } from "./place.ts";

type Issue = z.core.$ZodIssue;

const NOUNS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map",
  record: "a map",
};

function found(value: unknown): string {
  if (value === null) return "empty";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a map";
  return typeof value === "string" ? JSON.stringify(value.slice(0, 60)) : String(value);
}

function knownKeys(schema: unknown): string[] {
  const { shape, keyType } = schema as { shape?: object; keyType?: { options?: string[] } };
  return keyType?.options ?? Object.keys(shape ?? {});
}

/** For unknown keys the message has a line for each. */
const wording: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.map((key) => unknown("key", key, knownKeys(issue.inst))).join("\n");
    case "invalid_type":
      return `must be ${NOUNS[issue.expected] ?? issue.expected}, not ${found(issue.input)}`;
    case "invalid_value":
      return `cannot be ${found(issue.input)}${hint(typeof issue.input === "string" ? issue.input : "", issue.values.map(String))}`;
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}` : "must not be empty";
    case "too_big":
      return `may have at most ${issue.maximum} ${issue.origin === "array" ? "entries" : "characters"}`;
    default:
      return undefined;
  }
};

const isWrongType = ([issue]: Issue[]): boolean =>
  issue?.path.length === 0 &&
  (issue.code === "invalid_type" || (issue.code === "invalid_union" && issue.errors.every(isWrongType)));

/** The faults of the alternative that the author meant. */
function meant(branches: Issue[][], value: unknown): Issue[] {
  const fitting = branches.filter((branch) => !isWrongType(branch));
  return (Array.isArray(value) ? fitting.at(-1) : fitting[0]) ?? branches[0] ?? [];
}

function dotted(keys: readonly Key[]): string {
  return keys.map((key, index) => (typeof key === "number" ? `[${key}]` : index ? `.${key}` : key)).join("");
}

function report(issue: Issue, above: readonly Key[], file: Placed<unknown>): void {
  const keys = [...above, ...(issue.path as Key[])];
  const value = descend(file.value, keys.map(String));
  const place: Place = file.place.at(...keys);
  const within = (outer: readonly Key[]) => (outer.length > 0 ? `${dotted(outer)}: ` : "");
  if (issue.code === "unrecognized_keys") {
    const causes = issue.message.split("\n");
    for (const [index, key] of issue.keys.entries()) place.at(key).fault(within(keys) + causes[index]);
  } else if (value === undefined) place.fault(`${within(keys.slice(0, -1))}"${keys.at(-1)}" is missing`);
  else if (issue.code === "invalid_union") for (const inner of meant(issue.errors, value)) report(inner, keys, file);
  else if (issue.code === "invalid_key") place.fault(`${within(keys.slice(0, -1))}a key ${issue.issues[0]?.message}`);
  else if (issue.message.startsWith("must be text") && typeof value === "number") {
    place.fault(`${dotted(keys)} ${issue.message}; put it in quotes`);
  } else place.fault(`${dotted(keys)} ${issue.message}`);
}

export function checkShape<Shape>(schema: z.ZodType<Shape>, file: Placed<unknown>): Placed<Shape> | undefined {
  const result = schema.safeParse(file.value, { error: wording, jitless: true });
  for (const issue of result.error?.issues ?? []) report(issue, [], file);
  return result.success ? { value: result.data, place: file.place } : undefined;
}
