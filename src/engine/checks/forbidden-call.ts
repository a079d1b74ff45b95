import type { CallContext } from "../context.ts";
import { object } from "../findings.ts";

export function forbiddenCall(context: CallContext): void {
  const reason = context.call.forbidden;
  if (reason === undefined) return;
  object(context, "FORBIDDEN_CALL", {
    decision: "block",
    message: reason,
    remedy: "A person has to do this outside the agent.",
    causes: [],
  });
}
