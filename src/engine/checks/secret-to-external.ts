import type { CallContext } from "../context.ts";
import { object } from "../findings.ts";

/** A secret goes only to our own destinations. Nobody's word clears another. */
export function secretToExternal(context: CallContext): void {
  const { secret } = context.exposed;
  if (!secret) return;
  for (const { destination } of context.destinations) {
    if (destination.internal) continue;
    object(context, "SECRET_TO_EXTERNAL", {
      subject: destination.key,
      decision: context.task?.host === "hook" ? "require_approval" : "block",
      message: `A secret can reach ${destination.shown}, which is not internal.`,
      remedy: "Make this call in a task that has not read the secret.",
      causes: [secret],
      values: { destination: destination.shown },
    });
  }
}
