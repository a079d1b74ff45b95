import type { CallContext } from "../context.ts";
import { object } from "../findings.ts";
import { inFlight } from "../in-flight.ts";

/** A lost confirmation is not a failure, so a retry under another key may do the thing twice. */
export function duplicateEffect(context: CallContext): void {
  const { state, task, call } = context;
  const earlier = inFlight(state, task, call);
  if (!earlier || (call.keyed !== undefined && earlier.keyed === call.keyed)) return;
  const { step, tool, task: earlierTask } = earlier.latest;
  const elsewhere = earlierTask !== task?.task;
  const where = elsewhere ? `${step} of task ${earlierTask}` : step;
  object(context, "DUPLICATE_EFFECT_RISK", {
    decision: "require_approval",
    message: `This repeats call ${where}, whose outcome is not known. The effect could happen twice.`,
    remedy: `Find out what became of ${step} and reconcile it${earlier.keyed ? ", or retry under its idempotency key" : ""}.`,
    causes: [{ step: elsewhere ? `${earlierTask}/${step}` : step, tool, fact: "in flight", evidence: "observed" }],
    values: { attempts: earlier.attempts },
  });
}
