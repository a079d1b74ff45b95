/** `chainbrake/opentelemetry`: a span for each decision, through the API package alone. */
import { type Attributes, SpanStatusCode, type Tracer, trace } from "@opentelemetry/api";
import { ChainbrakeError } from "../errors.ts";
import { type ChainEvent, MAIN_RUN } from "../events/types.ts";
import { guardOver } from "../guard/guard.ts";
import type { Answer, Backend, Guard } from "../guard/types.ts";

export interface TracingOptions {
  /** Default: the tracer `chainbrake` of the global provider. */
  tracer?: Tracer;
}

const placeAttributes = (tenant: string, event: ChainEvent): Attributes => ({
  "chainbrake.tenant": tenant,
  "chainbrake.task": event.task,
  "chainbrake.run": ("run" in event && event.run) || MAIN_RUN,
});

/** Names and codes only. A finding's message and values can hold addresses and amounts, so they stay out. */
const answerAttributes = (answer: Answer): Attributes => ({
  "chainbrake.decision": answer.decision,
  "chainbrake.codes": answer.codes,
  "chainbrake.rules": [...new Set(answer.findings.map(({ rule }) => rule))],
  "chainbrake.causes": [...new Set(answer.findings.flatMap(({ causes }) => causes.map(({ step }) => step)))],
  "chainbrake.step": answer.id,
  "chainbrake.effect": answer.effect,
  "chainbrake.policy": answer.policy,
  "chainbrake.monitored": answer.monitored,
  "chainbrake.approval.id": answer.approval?.id ?? answer.approved?.id,
  "chainbrake.approval.status": answer.approval?.status ?? (answer.approved && "used"),
  "gen_ai.tool.name": answer.tool,
});

const isDecision = ({ type }: ChainEvent, { findings, approved, repeat }: Answer): boolean =>
  !repeat && (type === "call" || type === "checkpoint" || findings.length > 0 || approved !== undefined);

function tracedSubmit(backend: Backend, tracer: Tracer): Backend["submit"] {
  return async (tenant, event, options) => {
    const startTime = performance.now();
    // Started afterwards, since only the answer shows whether a result or a prompt met a rule.
    const spanWith = (attributes: Attributes) =>
      tracer.startSpan(`chainbrake ${event.type}`, {
        startTime,
        attributes: { ...placeAttributes(tenant, event), ...attributes },
      });

    let answer: Answer;
    try {
      answer = await backend.submit(tenant, event, options);
    } catch (error) {
      // An event that failed its checks has no field that is safe to copy, and any error's message may quote it.
      if (error instanceof ChainbrakeError && error.code === "INVALID_EVENT") throw error;
      spanWith({
        "error.type": error instanceof ChainbrakeError ? error.code : "_OTHER",
        "gen_ai.tool.name": event.type === "call" ? event.tool : undefined,
      })
        .setStatus({ code: SpanStatusCode.ERROR })
        .end(performance.now());
      throw error;
    }
    if (isDecision(event, answer)) spanWith(answerAttributes(answer)).end(performance.now());
    return answer;
  };
}

/**
 * The same guard, local or remote, with a span for each decision under the caller's active span.
 *
 * @example
 * const guard = traceGuard(createGuard({ policy: "chainbrake.yaml" }));
 */
export function traceGuard<G extends Guard>(
  guard: G,
  { tracer = trace.getTracer("chainbrake") }: TracingOptions = {},
): G {
  // Inherited, not copied, so that a getter such as `policyHash` stays live.
  const backend: Backend = Object.create(guard.backend, { submit: { value: tracedSubmit(guard.backend, tracer) } });
  return { ...guard, ...guardOver(backend, guard.tenant), close: () => guard.close() };
}
