/** A server that is reached over Streamable HTTP. */

import { setTimeout as sleep } from "node:timers/promises";
import { type JSONRPCMessage, SdkHttpError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { messageOf } from "../../errors.ts";
import {
  CODES,
  type Failure,
  failure,
  isStateless,
  type Message,
  readMessage,
  toMessage,
  toWire,
} from "../protocol/messages.ts";
import type { SendOptions } from "../protocol/peer.ts";
import type { HttpSpec, Wire, WireEvents } from "./wire.ts";

const FAREWELL_MS = 700;

function failureOf(error: unknown): Failure {
  if (!(error instanceof SdkHttpError)) {
    const { cause = error } = error as Error;
    const fate = (cause as NodeJS.ErrnoException).code === "ECONNREFUSED" ? "unsent" : "lost";
    return failure(CODES.internal, `The server cannot be reached: ${messageOf(cause)}`, fate);
  }
  const body = readMessage(String(error.data.text));
  if ("error" in body && !("malformed" in body)) return { error: body.error };
  const fate = error.status >= 400 && error.status < 500 ? "unsent" : "lost";
  return failure(CODES.internal, `The server answered with HTTP status ${error.status}.`, fate);
}

export function httpWire({ url, headers }: HttpSpec, events: WireEvents): Wire {
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  /** Without a session, a request is cancelled by closing its stream. */
  const streams = new Map<unknown, AbortController>();
  let handshake: unknown;
  /** Each message has a connection of its own, so a request could overtake the notification before it. */
  let notified: Promise<unknown> = transport.start();

  transport.onmessage = (given) => {
    const message = toMessage(given);
    if (!("method" in message)) streams.delete(message.id);
    if ("result" in message && message.id === handshake) {
      transport.setProtocolVersion(String(message.result.protocolVersion));
    }
    events.receive(message);
  };

  async function post(message: Message, options: SendOptions, stream?: AbortController): Promise<void> {
    const fail = (problem: Failure): void => {
      if (!("method" in message) || message.id === undefined) return;
      streams.delete(message.id);
      events.receive({ ...problem, id: message.id });
    };
    try {
      await transport.send(toWire(message) as JSONRPCMessage, {
        requestSignal: stream?.signal,
        headers: Object.fromEntries(options.headers ?? []),
        onRequestStreamEnd: () => fail(failure(CODES.internal, "The server closed the stream unanswered.", "lost")),
      });
    } catch (error) {
      fail(failureOf(error));
      if (error instanceof SdkHttpError && error.status === 404 && transport.sessionId) events.end("ended the session");
    }
  }

  return {
    send(message, options) {
      const call = "method" in message ? message : undefined;
      const cancelled = call?.method === "notifications/cancelled" && streams.get(call.params?.requestId);
      if (cancelled) {
        streams.delete(call.params?.requestId);
        return cancelled.abort();
      }
      if (call?.method === "initialize") handshake = call.id;
      const stream = call?.id !== undefined && isStateless(call) ? new AbortController() : undefined;
      if (stream) streams.set(call?.id, stream);
      const sent = notified.then(() => post(message, options, stream));
      if (call?.method === "notifications/initialized") notified = sent;
    },
    async close() {
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(FAREWELL_MS, null, { ref: false })]);
      await transport.close();
      events.end("was disconnected");
    },
  };
}
