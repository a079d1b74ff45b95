import type { CallContext } from "../context.ts";
import { object } from "../findings.ts";
import { doneBefore, inFlight } from "../in-flight.ts";

/** Whether it objects. A host that never heard of a success tries the operation again. */
function repeatsSuccess(context: CallContext): boolean {
  const { state, call } = context;
  const done = doneBefore(state, call);
  if (!done || (call.keyed !== undefined && done.keyed === call.keyed)) return false;
  object(context, "DUPLICATE_EFFECT_RISK", {
    subject: "succeeded",
    decision: "require_approval",
    message: `This retries call ${done.id}, which succeeded. The effect would happen twice.`,
    remedy: "Reject it, unless the effect is wanted again.",
    causes: [{ step: done.id, tool: call.tool, fact: "counted", evidence: "observed" }],
  });
  return true;
}

/** A lost confirmation is not a failure, so a retry under another key may do the thing twice. */
export function duplicateEffect(context: CallContext): void {
  if (repeatsSuccess(context)) return;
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
