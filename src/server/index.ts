import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { pino } from "pino";
import { ChainbrakeError } from "../errors.ts";
import { type AppOptions, createApp } from "./app.ts";
import { DEFAULT_HOST, DEFAULT_MAX_BODY_BYTES, DEFAULT_REQUESTS_PER_SECOND } from "./defaults.ts";
import type { Ledger } from "./types.ts";

const REQUEST_TIMEOUT_MS = 30_000;
/** Longer than clients and load balancers keep an idle connection, so that it is they who close it. */
const KEEP_ALIVE_MS = 75_000;
const SHUTDOWN_GRACE_MS = 5000;
const SHUTDOWN_POLL_MS = 20;
const MAX_WAITING_CONNECTIONS = 4096;

export interface ServerOptions extends Ledger, Partial<Omit<AppOptions, keyof Ledger>> {
  /** Default: any free one. */
  port?: number;
}

export interface RunningServer {
  url: string;
  /** Answers the requests under way, and takes no more. The backend stays open. */
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { host = DEFAULT_HOST, port = 0 } = options;
  const app = createApp({
    ...options,
    host,
    allowedHosts: options.allowedHosts ?? [],
    maxBodyBytes: options.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES,
    requestsPerSecond: options.requestsPerSecond ?? DEFAULT_REQUESTS_PER_SECOND,
    log: options.log ?? pino({ enabled: false }),
  });
  const timeouts = { requestTimeout: REQUEST_TIMEOUT_MS, keepAliveTimeout: KEEP_ALIVE_MS };
  const server = createServer(timeouts, getRequestListener(app.fetch));
  await once(server.listen({ host, port, backlog: MAX_WAITING_CONNECTIONS }), "listening").catch((cause: Error) => {
    throw new ChainbrakeError("INVALID_USAGE", `Cannot listen on ${host}, port ${port}: ${cause.message}.`, { cause });
  });
  const { address, family, port: bound } = server.address() as AddressInfo;
  let closing: Promise<void> | undefined;
  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${bound}`,
    close: () => (closing ??= shutDown(server)),
  };
}

async function shutDown(server: Server): Promise<void> {
  // A connection that is kept alive would otherwise stay open after its last answer.
  server.prependListener("request", (_, response) => response.setHeader("connection", "close"));
  const closingIdle = setInterval(() => server.closeIdleConnections(), SHUTDOWN_POLL_MS);
  const givingUp = setTimeout(() => server.closeAllConnections(), SHUTDOWN_GRACE_MS);
  await once(server.close(), "close");
  clearInterval(closingIdle);
  clearTimeout(givingUp);
}
