/** Makes sure that the guard and the server read a call alike. */
import { type Fields, isFields } from "../../facts/fields.ts";

const fold = (name: string): string => name.toUpperCase().toLowerCase();

/** Some servers match names in any letter case, and would read `To` where the policy looks at `to`. */
function lookalikeIn(given: Fields, known: readonly string[]): string | undefined {
  const strangers = Object.keys(given).filter((name) => !known.includes(name));
  return strangers.find((name) => known.some((other) => fold(other) === fold(name)));
}

export function badParams(params: Fields): string | undefined {
  const lookalike = lookalikeIn(params, ["name", "arguments", "uri"]);
  if (lookalike) return `The parameter "${lookalike}" must be in lower case.`;
  if (typeof params.name !== "string" || params.name === "") return '"name" must be the name of a tool.';
  return isFields(params.arguments ?? {}) ? undefined : '"arguments" must be an object.';
}

export function badArguments(args: Fields, schema: Fields | undefined): string | undefined {
  const lookalike = isFields(schema?.properties) && lookalikeIn(args, Object.keys(schema.properties));
  return lookalike ? `The argument "${lookalike}" differs from one of the tool's only in letter case.` : undefined;
}
