import { changesState } from "../../facts/labels.ts";
import type { CallFact } from "../../facts/types.ts";
import type { StepContext } from "../context.ts";
import { object } from "../findings.ts";

/** Missing evidence never shows that a chain is safe. */
export function chainIncomplete(context: StepContext & { call?: CallFact }): void {
  const { call, lineage } = context;
  const { reason, ...cause } = lineage.missing ?? {
    reason: call?.unrecorded && "the call's arguments were not recorded",
  };
  if (!reason) return;
  const acts = call !== undefined && (changesState(call.effect) || call.destinations.length > 0);
  object(context, "CHAIN_INCOMPLETE", {
    decision: acts ? "require_approval" : "warn",
    message: `Evidence is missing: ${reason}.`,
    remedy: "Record every task, delegation and call, with its arguments.",
    causes: "step" in cause ? [cause] : [],
  });
}
