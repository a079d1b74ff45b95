/** Reads the `mcpServers` file that MCP hosts share. */
import {
  findNodeAtLocation,
  type JSONPath,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js"; // Its default build cannot be bundled.
import { ChainbrakeError } from "../../errors.ts";
import { type Fields, isFields } from "../../facts/fields.ts";
import { readText } from "../../files/read-text.ts";
import { collidingServers, splitName } from "../../packs/server-names.ts";
import { MAX_POLICY_BYTES } from "../../policy/bounds.ts";
import type { ServerSpec } from "./wire.ts";

const VARIABLE = /\$\{(?:env:)?([^}]*?)(?::-([^}]*))?\}/g;
const SERVER_NAME = /^[A-Za-z\d](?:[\w.-]*[A-Za-z\d])?$/;

type Refuse = (path: JSONPath, cause: string) => never;

/** Why a name cannot stand before a tool's, if it cannot. */
export function badServerName(name: string): string | undefined {
  if (SERVER_NAME.test(name) && splitName(`${name}__tool`)?.server === name) return undefined;
  return `a server's name takes letters and digits, joined by "-", "." or a single "_", and is not "mcp"`;
}

/** `fetch` refuses a password in a URL, with an error that would show it to the model. */
export function isHttpUrl(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && url.username + url.password === "";
}

function specOf(name: string, entry: Fields, refuse: Refuse): ServerSpec {
  function text(value: unknown, ...path: JSONPath): string {
    if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean")
      refuse(path, "must be text");
    return String(value).replace(
      VARIABLE,
      (_, variable, fallback) =>
        process.env[variable] ?? fallback ?? refuse(path, `names the variable ${variable}, which is not set`),
    );
  }
  function texts(key: string): Record<string, string> {
    const map = entry[key] ?? {};
    if (!isFields(map)) refuse([key], "must be an object");
    return Object.fromEntries(Object.entries(map).map(([inner, value]) => [inner, text(value, key, inner)]));
  }

  const { type, url, command, args = [], cwd } = entry;
  if (type === "sse") refuse(["type"], "is the older SSE transport; use the server's Streamable HTTP address");
  if (url !== undefined) {
    const address = text(url, "url");
    if (!isHttpUrl(address)) refuse(["url"], "must be an http or https URL, without a password");
    const headers = texts("headers");
    const [bad] = Object.entries(headers).find(([, value]) => /[^\t -\xff]/.test(value.trim())) ?? [];
    if (bad) refuse(["headers", bad], "holds a character that a header cannot");
    return { name, url: address, headers };
  }
  if (!command) refuse([], 'needs a "command" or a "url"');
  if (!Array.isArray(args)) refuse(["args"], "must be a list");
  return {
    name,
    command: text(command, "command"),
    args: args.map((value, index) => text(value, "args", index)),
    env: texts("env"),
    cwd: cwd === undefined ? undefined : text(cwd, "cwd"),
  };
}

export function readServers(file: string): ServerSpec[] {
  const source = readText(file, "INVALID_USAGE", MAX_POLICY_BYTES);
  function refuseAt(offset: number, cause: string): never {
    throw new ChainbrakeError("INVALID_USAGE", `${file}:${source.slice(0, offset).split("\n").length}: ${cause}`);
  }
  const errors: ParseError[] = [];
  const document: unknown = parse(source, errors, { allowTrailingComma: true });
  if (errors[0]) refuseAt(errors[0].offset, `not valid JSON (${printParseErrorCode(errors[0].error)})`);

  // VS Code calls it `servers`.
  const key = isFields(document) && !document.mcpServers && document.servers ? "servers" : "mcpServers";
  const refuse: Refuse = (path, cause) => {
    const tree = parseTree(source);
    refuseAt((tree && findNodeAtLocation(tree, [key, ...path])?.offset) ?? 0, `${[key, ...path].join(".")} ${cause}`);
  };
  const entries = isFields(document) && document[key];
  if (!isFields(entries)) refuse([], "must be an object that names the servers");

  const specs = Object.entries(entries).flatMap(([name, entry]) => {
    if (!isFields(entry)) refuse([name], "must be an object");
    if (entry.disabled === true) return [];
    const problem = badServerName(name);
    if (problem) refuse([name], `needs another name: ${problem}`);
    return specOf(name, entry, (path, cause) => refuse([name, ...path], cause));
  });
  if (specs.length === 0) refuse([], "names no server");
  const [first, second] = collidingServers(specs.map(({ name }) => name as string)) ?? [];
  if (second) refuse([second], `cannot be told apart from "${first}" in a tool's name; rename one`);
  return specs;
}
