import { add, compare, subtract } from "../../facts/decimal.ts";
import type { Limit } from "../../policy/types.ts";
import type { CallContext } from "../context.ts";
import { type Objection, object } from "../findings.ts";
import { drawOnGrant } from "../grants.ts";
import { countedCauses } from "../run-facts.ts";
import { isHeld, totalOf } from "../tallies.ts";

function exceed(
  context: CallContext,
  limit: Limit,
  details: Pick<Objection, "message" | "remedy"> & Partial<Objection>,
): void {
  object(context, "CUMULATIVE_LIMIT_EXCEEDED", {
    subject: limit.id,
    rule: limit.id,
    decision: limit.then ?? "block",
    chosen: limit.then !== undefined,
    approvers: limit.approvers,
    causes: [],
    ...details,
  });
}

/** No sum or count passes its limit, this call included. Reaching it is allowed. */
export function withinLimits(context: CallContext): void {
  const { state, call, step } = context;
  for (const { limit, hold, charge, lacks } of context.charges.ceilings) {
    if (!charge) {
      if (call.unrecorded) continue;
      const message = `Limit ${limit.id} cannot be checked: the call has no single, valid \`${lacks}\`.`;
      exceed(context, limit, { message, remedy: `Call the tool with one \`${lacks}\`.` });
      continue;
    }
    const before = totalOf(state, charge, call.at);
    const isRepeat = isHeld(state, hold, charge);
    const used = isRepeat ? before : add(before, charge.amount);
    step.totals = [...(step.totals ?? []), { rule: limit.id, used, max: limit.max }];
    if (isRepeat || compare(used, limit.max) <= 0) continue;

    const needs = compare(before, limit.max) >= 0 ? charge.amount : subtract(used, limit.max);
    if (drawOnGrant(state, step, limit.id, needs)) continue;
    const what = limit.sum === undefined ? "number of calls" : `sum of \`${limit.sum}\``;
    exceed(context, limit, {
      message: `With this call the ${what} comes to ${used}, past the ${limit.max} that ${limit.id} allows.`,
      remedy:
        limit.withinMs === undefined
          ? "Stay within the limit. Reconciling a call that did not happen frees its share."
          : "Stay within the limit, or wait for its window to roll on.",
      causes: countedCauses(state, [call.factKey]),
      values: { before, amount: charge.amount, total: used, max: limit.max },
      suspend: limit.suspend,
      needs,
    });
  }
}
