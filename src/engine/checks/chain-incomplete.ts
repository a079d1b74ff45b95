import { changesState } from "../../facts/labels.ts";
import type { CallContext, StepContext } from "../context.ts";
import { object } from "../findings.ts";

/** Missing evidence never shows that a chain is safe. */
export function chainIncomplete(context: StepContext & Partial<CallContext>): void {
  const { call, lineage, line, charges } = context;
  // Totals belong to the whole task, so a gap in any run leaves them in doubt.
  const isCounted = call?.amounts !== undefined || (charges?.ceilings.length ?? 0) > 0;
  const missing = lineage.missing ?? (isCounted ? line.at(-1)?.lineage.missing : undefined);
  if (!missing && !call?.unrecorded) return;
  const acts = call !== undefined && (changesState(call.effect) || call.destinations.length > 0);
  object(context, "CHAIN_INCOMPLETE", {
    decision: acts ? "require_approval" : "warn",
    message: `Evidence is missing: ${missing?.reason ?? "the call's arguments were not recorded"}.`,
    remedy: "Record every task, delegation and call, with its arguments.",
    causes: missing ? [{ step: missing.step, fact: "missing", evidence: "observed" }] : [],
  });
}
