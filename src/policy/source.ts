/** Turns the text of one policy file into plain data that remembers its lines. JSON is read as the YAML that it is. */
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, visit } from "yaml";
import { MAX_NESTING } from "../bounds.ts";
import { MAX_POLICY_BYTES, MAX_POLICY_VALUES } from "./bounds.ts";
import { type Faults, type Key, Place, type Placed, type Position } from "./place.ts";
import { parseYaml, pastingFault } from "./yaml.ts";

export interface PolicySource {
  /** Shown in errors: usually the file's path. */
  name: string;
  text: string;
}

const TOO_DEEP = `the policy is nested over ${MAX_NESTING} levels deep`;
const TOO_MANY = `the policy holds over ${MAX_POLICY_VALUES} values once its aliases are expanded`;
const PLAINER: Record<string, string> = {
  MULTIPLE_DOCS: "a file holds one policy; put what follows --- in a file of its own",
  RESOURCE_EXHAUSTION: TOO_DEEP,
};

const startOf = (node: unknown): number | undefined => (isNode(node) ? node.range?.[0] : undefined);

/** Where the deepest of `keys` that exists is written. */
function offsetOf(document: Document, keys: readonly Key[]): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const key of keys) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === String(key)) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}

/** The library's own test for repeated keys is quadratic, and names only one of the two places. */
function checkKeys(document: Document, position: (offset?: number) => Position, faults: Faults): void {
  visit(document, {
    Map(_, map) {
      const seen = new Map<string, unknown>();
      for (const { key } of map.items) {
        const name = String(key);
        const fault = (cause: string) => faults.add(position(startOf(key) ?? startOf(map)), cause);
        if (!isScalar(key)) fault("a key must be plain text; put it in quotes");
        else if (name === "__proto__") fault('"__proto__" cannot be a key');
        else if (seen.has(name))
          fault(`"${name}" is given twice; it is also on line ${position(startOf(seen.get(name))).line}`);
        else if (typeof key.value !== "symbol") seen.set(name, key);
      }
    },
  });
}

/** An alias is shared, not copied, so a small file can stand for a vast or endless value. */
function checkExpansion(value: unknown, budget = { values: MAX_POLICY_VALUES }, depth = 0): void {
  if (depth > MAX_NESTING) throw new RangeError(TOO_DEEP);
  if (--budget.values < 0) throw new RangeError(TOO_MANY);
  if (typeof value !== "object" || value === null) return;
  for (const inner of Object.values(value)) checkExpansion(inner, budget, depth + 1);
}

export function readSource({ name: file, text }: PolicySource, faults: Faults): Placed<object> | undefined {
  const refuse = (cause: string, position: Position = { file, line: 1, column: 1 }) => void faults.add(position, cause);
  if (text.length > MAX_POLICY_BYTES) return refuse(`the policy is over ${MAX_POLICY_BYTES} bytes`);
  const lineCounter = new LineCounter();
  const position = (offset = 0): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  const plain = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const document = parseYaml(plain, lineCounter, false);

  // After one syntax error the parser is guessing, so the rest would mislead.
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const place = position(error.pos[0]);
    const pasted = pastingFault(plain, place.line);
    return refuse(pasted ?? PLAINER[error.code] ?? `not valid YAML or JSON: ${error.message}`, place);
  }
  let value: unknown;
  try {
    checkKeys(document, position, faults);
    value = document.toJS({ maxAliasCount: MAX_POLICY_VALUES });
    checkExpansion(value);
  } catch (thrown) {
    return refuse((thrown as Error).message);
  }
  if (value === null || (typeof value === "object" && Object.keys(value).length === 0))
    return refuse("the policy is empty");
  if (!isMap(document.contents)) return refuse('a policy is a map of keys such as "version" and "tools"');
  return { value: value as object, place: new Place(faults, (keys) => position(offsetOf(document, keys))) };
}
