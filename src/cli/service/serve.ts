import { setFlagsFromString } from "node:v8";
import type { Logger } from "pino";
import { ChainbrakeError } from "../../errors.ts";
import { readPolicy } from "../../files/read-policy.ts";
import { localBackend } from "../../guard/local-backend.ts";
import type { LocalBackend } from "../../guard/types.ts";
import { stampOf, watchFiles } from "../../guard/watch.ts";
import { openStore } from "../../ledger/open-store.ts";
import { parseDuration } from "../../policy/duration.ts";
import { isLoopback } from "../../server/admission.ts";
import { startServer } from "../../server/index.ts";
import { loggable } from "../../server/telemetry.ts";
import { Announcer } from "../../server/webhook.ts";
import { policyPaths } from "../options.ts";
import { print } from "../terminal.ts";
import { capYoungHeap } from "../young-heap.ts";
import { exitOnceLogged, openLog } from "./log.ts";

export interface ServeFlags {
  policy?: string[];
  db: string;
  port: number;
  host: string;
  allowHost?: string[];
  monitor?: true;
  approvalLifetime?: string;
  webhook?: string;
  maxBody: number;
  rateLimit: number;
  logLevel: string;
}

function lifetimeOf(text: string | undefined): number | undefined {
  const lifetime = text === undefined ? undefined : parseDuration(text);
  if (text === undefined || lifetime) return lifetime;
  throw new ChainbrakeError("INVALID_USAGE", "--approval-lifetime takes a duration such as 90s, 15m or 24h.");
}

function reload(backend: LocalBackend, paths: string[], log: Logger): void {
  try {
    backend.setPolicy(readPolicy(paths));
    log.info({ policy: backend.policyHash }, "policy loaded");
  } catch (error) {
    log.error({ policy: backend.policyHash, ...loggable(error) }, "policy not loaded: the last good one stays");
  }
}

/** On a large machine V8 would let the garbage of a busy service grow to several times its live data. */
function keepHeapSmall(): void {
  capYoungHeap();
  setFlagsFromString("--heap-growing-percent=60");
}

export async function serve(flags: ServeFlags): Promise<void> {
  keepHeapSmall();
  const log = openLog(flags.logLevel);
  const paths = policyPaths(flags.policy);
  const stamp = stampOf(paths);
  const policy = readPolicy(paths);
  const approvalLifetimeMs = lifetimeOf(flags.approvalLifetime);
  const secret = process.env.CHAINBRAKE_WEBHOOK_SECRET;
  const announcer = flags.webhook === undefined ? undefined : new Announcer({ url: flags.webhook, secret, log });
  const mode = flags.monitor ? "monitor" : "enforce";
  const store = await openStore(flags.db);
  const backend = localBackend({
    store,
    policy,
    mode,
    approvalLifetimeMs,
    onApprovalRequest: (approval) => announcer?.announce("approval.requested", approval),
    onIncident(incident) {
      const { tenant, target, name } = incident;
      log.warn({ tenant, target, name, ...incident.incident }, "incident");
      announcer?.announce("incident.raised", incident);
    },
    onError: (error) => log.error(loggable(error), "failed"),
  });

  try {
    const stopping = new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop));
    process.on("SIGHUP", () => reload(backend, paths, log));
    watchFiles(paths, stamp, () => reload(backend, paths, log));
    await backend.sweep();
    const { host, port, allowHost: allowedHosts, maxBody: maxBodyBytes, rateLimit: requestsPerSecond } = flags;
    const server = await startServer({
      backend,
      store,
      host,
      port,
      allowedHosts,
      maxBodyBytes,
      requestsPerSecond,
      log,
    });
    log.info({ url: server.url, policy: backend.policyHash, mode }, "listening");
    if (!isLoopback(host)) log.warn("tokens travel in clear unless a TLS proxy stands in front");
    await print(`chainbrake is listening on ${server.url}\n`);
    log.info({ signal: await stopping }, "stopping");
    await server.close();
  } finally {
    await Promise.all([announcer?.close(), backend.close()]);
  }
  exitOnceLogged();
}
