/** Streamable HTTP for the revisions with a handshake. Each session has servers of its own. */
import { randomUUID } from "node:crypto";
import { type JSONRPCMessage, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { type Message, toMessage, toWire } from "../protocol/messages.ts";
import type { OpenServer } from "../protocol/types.ts";
import { errorResponse } from "./http-errors.ts";
import { type Session, startSession } from "./session.ts";

/** Clients often leave without ending their session, so the one that has been idle longest gives way. */
const MAX_SESSIONS = 32;

interface Entry {
  transport: WebStandardStreamableHTTPServerTransport;
  session: Session;
}

export class HttpSessions {
  readonly #open: OpenServer;
  readonly #warn: (message: string) => void;
  /** In the order of their last use. */
  readonly #entries = new Map<string, Entry>();
  readonly #closing = new Set<Promise<void>>();

  constructor(open: OpenServer, warn: (message: string) => void) {
    this.#open = open;
    this.#warn = warn;
  }

  async handle(request: Request, message?: Message): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    const options = { parsedBody: message && toWire(message) };
    if (id === null) return this.#newTransport().handleRequest(request, options);
    const entry = this.#entries.get(id);
    if (!entry) return errorResponse(404, -32001, "Session not found");
    this.#entries.delete(id);
    this.#entries.set(id, entry);
    return entry.transport.handleRequest(request, options);
  }

  async close(): Promise<void> {
    for (const id of [...this.#entries.keys()]) this.#end(id);
    await Promise.all(this.#closing);
  }

  /** It refuses anything but a handshake, so nothing is started before one. */
  #newTransport(): WebStandardStreamableHTTPServerTransport {
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => this.#start(id, transport),
      onsessionclosed: (id) => this.#end(id),
    });
    return transport;
  }

  #start(id: string, transport: WebStandardStreamableHTTPServerTransport): void {
    if (this.#entries.size >= MAX_SESSIONS) this.#end(this.#entries.keys().next().value as string);
    const session: Session = startSession(this.#open, (message, { related }) => {
      const relatedRequestId = session.peer.isAnswering(related) ? related : undefined;
      // It fails where the client has left the stream, and then nobody is there to tell.
      transport.send(toWire(message) as JSONRPCMessage, { relatedRequestId }).catch(() => {});
    });
    transport.onmessage = (given) => {
      const message = toMessage(given);
      session.peer.receive(message);
      // A cancelled request gets no response, which would have closed its stream.
      if ("method" in message && message.method === "notifications/cancelled") {
        transport.closeSSEStream(message.params?.requestId as string);
      }
    };
    this.#entries.set(id, { transport, session });
    session.server.ended.then(async (cause) => {
      if (!this.#entries.has(id)) return;
      this.#warn(cause);
      session.peer.stopAsking(cause);
      await session.peer.idle();
      this.#end(id);
    });
  }

  #end(id: string): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    this.#entries.delete(id);
    const closing = entry.session.close().then(async () => {
      await entry.transport.close();
      this.#closing.delete(closing);
    });
    this.#closing.add(closing);
  }
}
