/** A connection, the guard before it and the hub before several are all a `Server`, so they stack. */
import type { Call, Id, Reply } from "./messages.ts";

/** The way back to a client. */
export interface Client {
  notify(notification: Call): void;
  ask(request: Call, signal: AbortSignal): Promise<Reply>;
}

/** One request of a client. What is sent through it travels on that request's stream. */
export interface Exchange extends Client {
  id: Id;
  /** Aborts when the client cancels or goes away. */
  signal: AbortSignal;
  /** The `Mcp-Param-` headers, which mirror arguments over HTTP. */
  headers?: Headers;
}

export interface Server {
  /** Resolves, with a failure if need be, even when it is cancelled. */
  request(request: Call, exchange: Exchange): Promise<Reply>;
  notify(notification: Call): void;
  close(): Promise<void>;
  /** Resolves with the cause, once it can answer no more. */
  readonly ended: Promise<string>;
}

/** Starts the servers for one client, or with no `client` for all that come without a session. */
export type OpenServer = (client?: Client) => Server;

/** Requests that stay open for as long as the client likes. */
export const STREAMS = new Set(["subscriptions/listen", "events/stream", "tasks/result"]);
