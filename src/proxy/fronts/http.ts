/** The proxy as a Streamable HTTP server, for this machine alone. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import {
  classifyInboundRequest,
  hostHeaderValidationResponse,
  isJsonContentType,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
  readRequestBody,
} from "@modelcontextprotocol/server";
import { ChainbrakeError, messageOf } from "../../errors.ts";
import { MAX_MESSAGE_BYTES, readMessage, TOO_LARGE, toWire } from "../protocol/messages.ts";
import type { OpenServer } from "../protocol/types.ts";
import { errorResponse } from "./http-errors.ts";
import { HttpSessions } from "./http-sessions.ts";
import { StatelessRequests } from "./http-stateless.ts";

const HOST = "127.0.0.1";
const PATH = "/mcp";

interface HttpOptions {
  port: number;
  stopping: Promise<unknown>;
  onListening(url: string): void;
  warn(message: string): void;
}

async function route(request: Request, sessions: HttpSessions, stateless: StatelessRequests): Promise<Response> {
  // A web page can reach loopback, by a form or by a name that it points there.
  const foreign =
    hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
    originValidationResponse(request, localhostAllowedOrigins());
  if (foreign) return foreign;
  if (new URL(request.url).pathname !== PATH) return errorResponse(404, -32000, `The proxy serves ${PATH}.`);
  if (request.method !== "POST") return sessions.handle(request);
  const { headers } = request;
  if (!isJsonContentType(headers.get("content-type"))) {
    return errorResponse(415, -32000, "Content-Type must be application/json.");
  }

  const body = await readRequestBody(request, MAX_MESSAGE_BYTES);
  const message = body.tooLarge ? TOO_LARGE : readMessage(body.text);
  if ("malformed" in message) return Response.json(toWire(message), { status: body.tooLarge ? 413 : 400 });
  const kind = classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader: headers.get("mcp-protocol-version") ?? undefined,
    mcpMethodHeader: headers.get("mcp-method") ?? undefined,
    body: toWire(message),
  });
  if (kind.kind === "reject") return errorResponse(kind.httpStatus, kind.code, kind.message, message.id, kind.data);
  return kind.kind === "modern" && "method" in message
    ? stateless.handle(request, message)
    : sessions.handle(request, message);
}

export async function serveHttp(open: OpenServer, { port, stopping, onListening, warn }: HttpOptions): Promise<void> {
  const sessions = new HttpSessions(open, warn);
  const stateless = new StatelessRequests(open, warn);
  const answer = (request: Request): Promise<Response> => route(request, sessions, stateless);
  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(server.listen(port, HOST), "listening").catch((error: unknown) => {
    throw new ChainbrakeError("INVALID_USAGE", `cannot listen on port ${port}: ${messageOf(error)}`);
  });
  onListening(`http://${HOST}:${(server.address() as AddressInfo).port}${PATH}`);
  await stopping;
  server.close();
  await Promise.all([sessions.close(), stateless.close()]);
  server.closeAllConnections();
}
