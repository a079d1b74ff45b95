/** From 2026-07-28, HTTP headers repeat parts of the body, and the two must agree. */
import { isFields } from "../../facts/fields.ts";

const BASE64 = /^=\?base64\?((?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?)\?=$/;
const PLAIN = /^(?!=\?base64\?)[!-~](?:[ -~]*[!-~])?$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

const encode = (text: string): string =>
  PLAIN.test(text) ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;

export function decodeHeader(value: string | null): string | undefined {
  const encoded = value === null ? undefined : BASE64.exec(value)?.[1];
  return encoded === undefined ? (value ?? undefined) : Buffer.from(encoded, "base64").toString();
}

/** The headers that a tool's schema asks for, with the arguments that they repeat. */
function mirrored(schema: unknown, value: unknown): [string, unknown][] {
  if (!isFields(schema)) return [];
  const name = schema["x-mcp-header"];
  if (typeof name === "string" && HEADER_NAME.test(name)) {
    return value === undefined || typeof value === "object" ? [] : [[`Mcp-Param-${name}`, value]];
  }
  if (!isFields(schema.properties) || !isFields(value)) return [];
  return Object.entries(schema.properties).flatMap(([key, inner]) => mirrored(inner, value[key]));
}

export function argumentHeaders(schema: unknown, args: unknown): Headers | undefined {
  const pairs = mirrored(schema, args).map(([name, value]): [string, string] => [name, encode(String(value))]);
  return pairs.length > 0 ? new Headers(pairs) : undefined;
}

/** The name of a header that is missing, or that differs from its argument. */
export function disagreeingHeader(schema: unknown, args: unknown, given: Headers): string | undefined {
  return mirrored(schema, args).find(([name, value]) => {
    const text = decodeHeader(given.get(name));
    return typeof value === "number" ? !text || Number(text) !== value : text !== String(value);
  })?.[0];
}
