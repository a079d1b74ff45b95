/** An MCP server that stands in front of others, and lets the guard judge what passes. */
import { serveStdio } from "./fronts/stdio.ts";
import { Hub } from "./hub/hub.ts";
import { type GatewayOptions, openGateway } from "./judging/gateway.ts";
import { GuardedServer } from "./judging/guarded-server.ts";
import type { OpenServer, Server } from "./protocol/types.ts";
import { Connection, wireFor } from "./servers/connection.ts";

export interface ProxyOptions extends GatewayOptions {
  timeoutMs: number;
  /** Serves Streamable HTTP on this loopback port, where it would serve stdio. */
  port?: number;
  onListening(url: string): void;
  stopping: Promise<unknown>;
}

export async function runProxy(options: ProxyOptions): Promise<void> {
  const { servers, timeoutMs, port, stopping, warn } = options;
  const wired = await Promise.all(servers.map(async (spec) => ({ spec, wire: await wireFor(spec) })));
  const gateway = await openGateway(options);
  const isAlone = servers.length === 1;

  const open: OpenServer = (client) => {
    const members = wired.map(({ spec, wire }): [string, Server] => [
      spec.name ?? "",
      new GuardedServer(
        gateway,
        { spec, isAlone },
        (overhear) => new Connection(spec, wire, { client, timeoutMs, warn, overhear }),
      ),
    ]);
    return isAlone ? (members[0] as [string, Server])[1] : new Hub(new Map(members), warn);
  };

  try {
    if (port === undefined) await serveStdio(open, stopping);
    else await (await import("./fronts/http.ts")).serveHttp(open, { ...options, port });
  } finally {
    await gateway.close();
  }
}
