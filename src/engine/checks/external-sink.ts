import { type CallContext, offerToClear } from "../context.ts";
import { object } from "../findings.ts";

/** Private data with a way out, whoever steers. */
export function lineageToExternalSink(context: CallContext): void {
  const source = context.exposed.private;
  if (!source) return;
  for (const { destination, cleared } of context.destinations) {
    if (cleared) continue;
    object(context, "LINEAGE_TO_EXTERNAL_SINK", {
      subject: destination.key,
      decision: "warn",
      message: `Private data can reach ${destination.shown}, which is not cleared for it.`,
      remedy: "If the flow is intended, list the destination in the task's scope, or label the data's `readers`.",
      causes: [source],
      values: { destination: destination.shown },
      ...offerToClear(context, destination),
    });
  }
}
