/** JSON-RPC as the proxy passes it on. Fields that it does not know are kept, whatever the revision. */
import { MAX_EVENT_BYTES } from "../../bounds.ts";
import { type Fields, isFields } from "../../facts/fields.ts";
import { parseExact } from "./json.ts";

export const MAX_MESSAGE_BYTES = MAX_EVENT_BYTES;

export const HANDSHAKE_REVISION = "2025-11-25";
export const STATELESS_REVISION = "2026-07-28";

export const CODES = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  timedOut: -32001,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
};

export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  client: "io.modelcontextprotocol/clientInfo",
  server: "io.modelcontextprotocol/serverInfo",
  logLevel: "io.modelcontextprotocol/logLevel",
  subscription: "io.modelcontextprotocol/subscriptionId",
};

export type Id = string | number;

/** A request or notification, without its id. */
export interface Call {
  method: string;
  params?: Fields;
}

export interface Failure {
  error: { code: number; message: string; data?: unknown };
  /** Set where the error is the proxy's own: the request was never sent, or no answer came. */
  fate?: "unsent" | "lost";
}

export type Reply = { result: Fields } | Failure;
export type Message = (Call & { id?: Id }) | (Reply & { id: Id | null });

/** What is not a message. `answers` is set where it was meant as a response. */
export interface Malformed extends Failure {
  id: Id | null;
  malformed: true;
  answers?: true;
}

export const failure = (code: number, message: string, fate?: Failure["fate"]): Failure => ({
  error: { code, message },
  fate,
});

const fieldsIn = (value: unknown): Fields => (isFields(value) ? value : {});

export const metaOf = (holder: Fields | undefined): Fields => fieldsIn(holder?._meta);

export const withMeta = (holder: Fields | undefined, added: Fields): Fields => ({
  ...holder,
  _meta: { ...metaOf(holder), ...added },
});

/** From 2026-07-28 there is no handshake, and each request says who is asking. */
export const isStateless = ({ params }: Call): boolean => META.version in metaOf(params);

/** The parameters of a request that the proxy makes for itself, in the name of the client that sent `call`. */
export function envelopeOf(call: Call): Fields {
  if (!isStateless(call)) return {};
  const meta = metaOf(call.params);
  return { _meta: Object.fromEntries([META.version, META.capabilities, META.client].map((key) => [key, meta[key]])) };
}

export const resultFor = (call: Call, result: Fields): Reply => ({
  result: isStateless(call) ? { resultType: "complete", ...result } : result,
});

export const isId = (value: unknown): value is Id => typeof value === "string" || Number.isSafeInteger(value);

function malformed(code: number, message: string, id: unknown = null): Malformed {
  return { ...failure(code, message), id: isId(id) ? id : null, malformed: true };
}

export const TOO_LARGE = malformed(CODES.invalidRequest, `A message may have at most ${MAX_MESSAGE_BYTES} bytes.`);

function toResponse({ id = null, result, error }: Fields): Message | Malformed {
  if (isId(id) && isFields(result) && error === undefined) return { id, result };
  const isError = isFields(error) && Number.isInteger(error.code) && typeof error.message === "string";
  if (isError && (isId(id) || id === null)) return { id, error: error as Failure["error"] };
  const bad = malformed(CODES.invalidRequest, "A message needs a method, a result or an error.", id);
  return result === undefined && error === undefined ? bad : { ...bad, answers: true };
}

/** Only these fields go on, so the other side reads what was judged, however its parser treats a repeated key. */
export function toMessage(value: unknown): Message | Malformed {
  if (Array.isArray(value)) return malformed(CODES.invalidRequest, "Batches are not supported.");
  const fields = fieldsIn(value);
  const { jsonrpc, id, method, params } = fields;
  const invalid = (cause: string): Malformed => malformed(CODES.invalidRequest, cause, id);
  if (jsonrpc !== "2.0") return invalid('A message must be an object with "jsonrpc": "2.0".');
  if (method === undefined) return toResponse(fields);
  if (typeof method !== "string" || method === "") return invalid('"method" must be a name.');
  if (id !== undefined && !isId(id)) return invalid('"id" must be a string or an integer.');
  if (params !== undefined && !isFields(params)) return invalid('"params" must be an object.');
  return { id, method, params };
}

export function readMessage(text: string): Message | Malformed {
  try {
    return toMessage(parseExact(text));
  } catch {
    return malformed(CODES.parse, "The message is not valid JSON.");
  }
}

export function toWire(message: Message): Fields {
  const { id } = message;
  if ("error" in message) return { jsonrpc: "2.0", id, error: message.error };
  if ("result" in message) return { jsonrpc: "2.0", id, result: message.result };
  const { method, params } = message;
  return { jsonrpc: "2.0", ...(id !== undefined && { id }), method, ...(params && { params }) };
}
