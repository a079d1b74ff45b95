import { MAX_POLICY_BYTES } from "../policy/bounds.ts";
import { type PolicyDocument, parsePolicy } from "../policy/index.ts";
import { readText } from "./read-text.ts";

/** Reads, validates and combines policy files, in YAML or JSON. Throws INVALID_POLICY. */
export function readPolicy(paths: string | readonly string[]): PolicyDocument {
  return parsePolicy(
    [paths].flat().map((name) => ({ name, text: readText(name, "INVALID_POLICY", MAX_POLICY_BYTES) })),
  );
}
