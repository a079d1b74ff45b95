import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Logger } from "pino";
import { consoleApi, consoleFiles } from "../console/routes.ts";
import { authenticate, only, sameSite } from "./admission.ts";
import { failureOf, failureResponse } from "./failures.ts";
import { limitBody } from "./input.ts";
import { openApiDocument } from "./openapi.ts";
import { Ownership } from "./ownership.ts";
import { ANYONE, mount, PEOPLE, type Route, route } from "./route.ts";
import { approvalRoutes } from "./routes/approvals.ts";
import { eventRoutes } from "./routes/events.ts";
import { suspensionRoutes } from "./routes/suspensions.ts";
import { taskRoutes } from "./routes/tasks.ts";
import * as schemas from "./schemas.ts";
import { Telemetry } from "./telemetry.ts";
import type { Authenticated, Caller, Ledger } from "./types.ts";

export interface AppOptions extends Ledger {
  host: string;
  /** Tokens that live only in memory. */
  callers?: ReadonlyMap<string, Caller>;
  /** Names that the service is reached by, besides loopback's. */
  allowedHosts: readonly string[];
  maxBodyBytes: number;
  /** For each token. */
  requestsPerSecond: number;
  log: Logger;
}

const me = route({
  method: "get",
  path: "/v1/me",
  summary: "Say whom the token stands for",
  roles: ANYONE,
  answer: schemas.caller,
  respond: async ({ caller }) => caller,
});

export function createApp(options: AppOptions): Hono<Authenticated> {
  const { backend, store } = options;
  const ledger: Ledger = { backend, store };
  const telemetry = new Telemetry(options.log, backend);
  const ownership = new Ownership(ledger);
  const routes: Route[] = [
    me,
    ...eventRoutes(ledger, ownership, telemetry),
    ...approvalRoutes(ledger, ownership),
    ...taskRoutes(ledger, ownership),
    ...suspensionRoutes(ledger),
  ];
  const authenticated = authenticate(options);
  const app = new Hono<Authenticated>();

  // Ahead of the check of Host, because a probe comes by any address.
  app.get("/healthz", async (context) => {
    await store.policy(backend.policyHash);
    return context.json({ status: "ok" });
  });
  app.use(telemetry.measure, sameSite(options.host, options.allowedHosts));
  app.get("/openapi.json", (context) => context.json(openApiDocument(routes)));
  app.get("/metrics", authenticated, only(PEOPLE), async (context) => {
    const { registry } = telemetry;
    return context.body(await registry.metrics(), 200, { "content-type": registry.contentType });
  });
  app.use("/v1/*", authenticated, limitBody(options.maxBodyBytes));
  for (const declared of routes) mount(app, declared);
  app.use("/v1/console/*", only(PEOPLE));
  app.route("/v1/console", consoleApi(ledger));
  app.all("/v1/*", (context) => context.notFound());
  app.route("/", consoleFiles());

  app.notFound(() => failureResponse({ code: "NOT_FOUND", message: "There is no such route. See /openapi.json." }));
  app.onError((error) => (error instanceof HTTPException ? error.getResponse() : failureResponse(failureOf(error))));
  return app;
}
