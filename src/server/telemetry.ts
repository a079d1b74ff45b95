/** Metrics and log lines. Neither holds a payload, and metrics name no tenant, since every tenant can read them. */
import type { Context, MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import type { Logger } from "pino";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { stops } from "../engine/index.ts";
import { ChainbrakeError } from "../errors.ts";
import type { ChainEvent } from "../events/types.ts";
import type { Answer, LocalBackend } from "../guard/types.ts";
import type { Authenticated, Caller } from "./types.ts";

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];

/** An unexpected error's message may quote a payload, so only its kind and place are logged. */
export function loggable(error: unknown): object {
  if (error instanceof ChainbrakeError) return { code: error.code, reason: error.message };
  if (!(error instanceof Error)) return {};
  return { code: error.name, stack: error.stack?.slice(String(error).length).trim() };
}

export class Telemetry {
  readonly registry: Registry = new Registry();
  readonly #log: Logger;
  readonly #requests: Histogram<"route" | "status">;
  readonly #decisions: Counter<"decision">;
  readonly #monitored: Counter<"decision">;
  readonly #findings: Counter<"code">;

  constructor(log: Logger, backend: LocalBackend) {
    const registers = [this.registry];
    this.#log = log;
    this.#requests = new Histogram({
      name: "chainbrake_request_seconds",
      help: "Time taken to answer a request.",
      labelNames: ["route", "status"],
      buckets: SECONDS,
      registers,
    });
    this.#decisions = new Counter({
      name: "chainbrake_decisions_total",
      help: "Decisions on calls and checkpoints.",
      labelNames: ["decision"],
      registers,
    });
    this.#monitored = new Counter({
      name: "chainbrake_monitored_total",
      help: "Events that went ahead, by the decision that would have stopped them.",
      labelNames: ["decision"],
      registers,
    });
    this.#findings = new Counter({
      name: "chainbrake_findings_total",
      help: "Findings, by code.",
      labelNames: ["code"],
      registers,
    });
    new Gauge({
      name: "chainbrake_policy_info",
      help: "The policy in force.",
      labelNames: ["hash"],
      registers,
      collect() {
        this.reset();
        this.set({ hash: backend.policyHash }, 1);
      },
    });
  }

  readonly measure: MiddlewareHandler<Authenticated> = async (context, next) => {
    const start = performance.now();
    await next();
    const { status } = context.res;
    const route = `${context.req.method} ${routePath(context)}`;
    this.#requests.observe({ route, status }, (performance.now() - start) / 1000);
    if (status >= 400) this.#failed(context, route, status);
  };

  answered({ tenant, name }: Caller, { type }: ChainEvent, answer: Answer): void {
    const { task, id, tool, decision, monitored, codes, approval, repeat } = answer;
    if (repeat) return;
    if (type === "call" || type === "checkpoint") this.#decisions.inc({ decision });
    if (monitored) this.#monitored.inc({ decision: monitored });
    for (const code of codes) this.#findings.inc({ code });
    const level = stops(monitored ?? decision) ? "info" : "debug";
    const fields = { tenant, caller: name, task, type, id, tool, decision, monitored, codes, approval: approval?.id };
    this.#log[level](fields, "decided");
  }

  /** The reason for a refusal may quote the request, so it goes to the caller alone. */
  #failed(context: Context<Authenticated>, route: string, status: number): void {
    const caller: Caller | undefined = context.get("caller");
    const fields = { route, status, tenant: caller?.tenant, caller: caller?.name };
    if (status < 500) this.#log.warn(fields, "refused");
    else this.#log.error({ ...fields, ...loggable(context.error) }, "failed");
  }
}
