/** Asks a server for its tools, and calls none of them. */
import manifest from "../../package.json" with { type: "json" };
import { ChainbrakeError } from "../errors.ts";
import { type Fields, field } from "../facts/fields.ts";
import { allPages, itemsIn } from "./protocol/lists.ts";
import { CODES, failure, HANDSHAKE_REVISION, META, STATELESS_REVISION } from "./protocol/messages.ts";
import type { Client } from "./protocol/types.ts";
import { Connection, wireFor } from "./servers/connection.ts";
import { labelOf, type ServerSpec } from "./servers/wire.ts";

/** `npx` may have to install the server first. */
const TIMEOUT_MS = 120_000;
const clientInfo = { name: "chainbrake", version: manifest.version };
const ENVELOPE = { [META.version]: STATELESS_REVISION, [META.capabilities]: {}, [META.client]: clientInfo };

const client: Client = { notify() {}, ask: async () => failure(CODES.methodNotFound, "Method not found") };

/** `title` is what the server calls itself. */
export async function listTools(spec: ServerSpec): Promise<{ title: string; tools: Fields[] }> {
  const server = new Connection(spec, await wireFor(spec), { client, timeoutMs: TIMEOUT_MS, warn() {} });
  const exchange = { ...client, id: 0, signal: new AbortController().signal };
  try {
    const hello = { protocolVersion: HANDSHAKE_REVISION, capabilities: {}, clientInfo };
    const reply = await server.request({ method: "initialize", params: hello }, exchange);
    if ("result" in reply) server.notify({ method: "notifications/initialized" });
    const params = "result" in reply ? {} : { _meta: ENVELOPE };
    const pages = "fate" in reply ? reply : await allPages(server, { method: "tools/list", params }, exchange);
    if ("error" in pages) {
      throw new ChainbrakeError("INVALID_USAGE", `cannot list the tools of ${labelOf(spec)}. ${pages.error.message}`);
    }
    const title = String(field(reply, "result.serverInfo.name") ?? "");
    return { title, tools: pages.flatMap(({ tools }) => itemsIn(tools)) };
  } finally {
    await server.close();
  }
}
