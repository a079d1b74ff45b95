/** Streamable HTTP for 2026-07-28. Each request stands alone, and all share one set of servers. */

import { type JSONRPCMessage, PerRequestHTTPServerTransport } from "@modelcontextprotocol/server";
import { messageOf } from "../../errors.ts";
import { each } from "../../packs/types.ts";
import { decodeHeader } from "../protocol/headers.ts";
import {
  type Call,
  CODES,
  failure,
  type Id,
  META,
  metaOf,
  type Reply,
  STATELESS_REVISION,
  toWire,
} from "../protocol/messages.ts";
import type { OpenServer, Server } from "../protocol/types.ts";
import { errorResponse } from "./http-errors.ts";

const STATUS = new Map([
  [CODES.methodNotFound, 404],
  [CODES.headerMismatch, 400],
  [CODES.missingCapability, 400],
  [CODES.unsupportedVersion, 400],
]);

/** The parameter that the `Mcp-Name` header repeats. */
const NAMED_BY = new Map(
  Object.entries({
    ...each("tools/call prompts/get", "name"),
    ...each("tasks/get tasks/update tasks/cancel", "taskId"),
    "resources/read": "uri",
  }),
);

function refusalOf({ headers }: Request, call: Call, id: Id): Response | undefined {
  const requested = metaOf(call.params)[META.version];
  if (requested !== STATELESS_REVISION) {
    const data = { supported: [STATELESS_REVISION], requested };
    return errorResponse(400, CODES.unsupportedVersion, "Unsupported protocol version", id, data);
  }
  const repeated = {
    "MCP-Protocol-Version": STATELESS_REVISION,
    "Mcp-Method": call.method,
    "Mcp-Name": call.params?.[NAMED_BY.get(call.method) ?? ""],
  };
  const [wrong] =
    Object.entries(repeated).find(
      ([name, value]) => typeof value === "string" && decodeHeader(headers.get(name)) !== value,
    ) ?? [];
  return wrong ? errorResponse(400, CODES.headerMismatch, `The header ${wrong} must repeat the body.`, id) : undefined;
}

export class StatelessRequests {
  readonly #open: OpenServer;
  readonly #warn: (message: string) => void;
  readonly #work = new Map<PerRequestHTTPServerTransport, Promise<unknown>>();
  #server: Server | undefined;

  constructor(open: OpenServer, warn: (message: string) => void) {
    this.#open = open;
    this.#warn = warn;
  }

  async handle(request: Request, { id, ...call }: Call & { id?: Id }): Promise<Response> {
    // This revision has no notification for a server: cancelling is disconnecting.
    if (id === undefined) return new Response(null, { status: 202 });
    const refusal = refusalOf(request, call, id);
    if (refusal) return refusal;

    const transport = new PerRequestHTTPServerTransport({
      classification: { era: "modern", revision: STATELESS_REVISION },
    });
    const gone = new AbortController();
    let status: number | undefined;
    const answer = async (): Promise<void> => {
      const reply = await this.#ask(call, id, request.headers, transport, gone.signal);
      if ("error" in reply) status = STATUS.get(reply.error.code);
      await transport.send(toWire({ ...reply, id }) as JSONRPCMessage).catch(() => transport.close());
      this.#work.delete(transport);
    };
    transport.onclose = () => gone.abort();
    transport.onmessage = () => this.#work.set(transport, answer());
    await transport.start();
    const response = await transport
      .handleMessage(toWire({ ...call, id }) as Parameters<typeof transport.handleMessage>[0], { request })
      .catch((error: unknown) => errorResponse(500, CODES.internal, messageOf(error), id));
    const isJson = response.headers.get("content-type") === "application/json";
    return status && isJson ? new Response(response.body, { status, headers: response.headers }) : response;
  }

  async close(): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    await Promise.all([...this.#work].flatMap(([transport, work]) => [transport.close(), work]));
    await server?.close();
  }

  #ask(
    call: Call,
    id: Id,
    headers: Headers,
    transport: PerRequestHTTPServerTransport,
    signal: AbortSignal,
  ): Promise<Reply> {
    return this.#running().request(call, {
      id,
      signal,
      headers,
      notify(notification) {
        transport.send(toWire(notification) as JSONRPCMessage, { relatedRequestId: id }).catch(() => transport.close());
      },
      ask: async () => failure(CODES.methodNotFound, "The client takes no requests."),
    });
  }

  /** Started when first needed, and again after it has ended. */
  #running(): Server {
    if (this.#server) return this.#server;
    const server = this.#open();
    this.#server = server;
    server.ended.then((cause) => {
      if (this.#server === server) this.#warn(cause);
      this.#server = undefined;
    });
    return server;
  }
}
