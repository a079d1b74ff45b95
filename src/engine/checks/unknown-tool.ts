import type { CallContext } from "../context.ts";
import { object } from "../findings.ts";
import { causesOf } from "../lineage.ts";

/** A tool without labels may reach anywhere. */
export function unknownTool(context: CallContext): void {
  if (!context.call.unlabelled) return;
  const causes = causesOf(context.lineage, "untrusted", "private", "secret");
  object(context, "UNKNOWN_TOOL", {
    decision: causes.length === 0 ? "warn" : "require_approval",
    message: `${context.call.tool} has no labels, so it is taken to reach outside and to return private, untrusted data.`,
    remedy: "Label it under `tools` in the policy.",
    causes,
  });
}
