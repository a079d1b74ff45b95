/** Reads and checks what a request carries. */
import type { Context, MiddlewareHandler } from "hono";
import * as z from "zod";
import { ChainbrakeError } from "../errors.ts";

const UTF8 = new TextDecoder("utf-8", { fatal: true });
const MAX_DISCARD_MS = 2000;
const LONG_INTEGER = /[:,[]\s*-?\d{16}/;

/** Hono's own limit opens a web stream for every request, which costs more than a decision. */
export function limitBody(maxBytes: number): MiddlewareHandler {
  /** Most clients read no answer until they have sent everything, and would see a broken pipe in place of a 413. */
  async function refuse({ body }: Request): Promise<never> {
    const signal = AbortSignal.timeout(MAX_DISCARD_MS);
    await body?.pipeTo(new WritableStream(), { signal, preventCancel: true }).catch(() => undefined);
    throw new ChainbrakeError("TOO_LARGE", `A request's body may have ${maxBytes} bytes at most.`);
  }

  async function gather(request: Request): Promise<Request> {
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
      bytes += chunk.length;
      if (bytes > maxBytes) break;
      chunks.push(chunk);
    }
    if (bytes > maxBytes) return refuse(request);
    const { url, method, headers } = request;
    return bytes === 0 ? request : new Request(url, { method, headers, body: Buffer.concat(chunks) });
  }

  return async ({ req }, next) => {
    if (req.header("transfer-encoding") !== undefined) req.raw = await gather(req.raw);
    else if (Number(req.header("content-length")) > maxBytes) await refuse(req.raw);
    return next();
  };
}

/** Other languages have long integers. As floats, two account numbers would be one, and share an approval. */
const keepDigits = (_key: string, value: unknown, { source = "" }: { source?: string } = {}): unknown =>
  !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? source : value;

export async function readJson(context: Context): Promise<unknown> {
  try {
    const text = UTF8.decode(await context.req.arrayBuffer());
    return LONG_INTEGER.test(text) ? JSON.parse(text, keepDigits) : JSON.parse(text);
  } catch (cause) {
    if (cause instanceof RangeError) throw new ChainbrakeError("TOO_LARGE", "The body is nested too deeply.");
    const encoding = context.req.header("content-encoding");
    const reason = encoding ? `it is sent as ${encoding}` : (cause as Error).message;
    throw new ChainbrakeError("INVALID_USAGE", `The body must be one JSON object in UTF-8: ${reason}.`);
  }
}

export function check<Schema extends z.ZodType>(schema: Schema, value: unknown, place: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  // A misspelt key also leaves a field missing; the spelling is the cause.
  const { path, message } = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  throw new ChainbrakeError("INVALID_USAGE", `${z.core.toDotPath([place, ...path])}: ${message}`);
}
