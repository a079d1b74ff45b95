/** Reads a whole list from a server, page by page. */
import { type Fields, isFields } from "../../facts/fields.ts";
import { type Call, CODES, type Failure, failure } from "./messages.ts";
import type { Exchange, Server } from "./types.ts";

/** Ends a server whose cursors never do. */
const MAX_PAGES = 1000;

export const itemsIn = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isFields) : []);

/** A request of the proxy's own, made while it works on `exchange`. */
export const within = (exchange: Exchange, timeoutMs: number): Exchange => ({
  ...exchange,
  signal: AbortSignal.any([exchange.signal, AbortSignal.timeout(timeoutMs)]),
});

export async function allPages(
  server: Pick<Server, "request">,
  { method, params }: Call,
  exchange: Exchange,
): Promise<Fields[] | Failure> {
  const pages: Fields[] = [];
  for (let next = params; pages.length < MAX_PAGES; ) {
    const reply = await server.request({ method, params: next }, exchange);
    if ("error" in reply) return reply;
    pages.push(reply.result);
    if (typeof reply.result.nextCursor !== "string" || reply.result.nextCursor === "") return pages;
    next = { ...params, cursor: reply.result.nextCursor };
  }
  return failure(CODES.internal, `The answer to ${method} has over ${MAX_PAGES} pages.`);
}
