import { type CallContext, hearsUser, offerToClear } from "../context.ts";
import { object } from "../findings.ts";

/** Nothing private is at stake, but untrusted content may have picked a stranger to reach. */
export function unvouchedDestination(context: CallContext): void {
  const { untrusted, private: holdsPrivate } = context.exposed;
  if (!untrusted || holdsPrivate) return;
  for (const { destination, vouched, authorship } of context.destinations) {
    if (vouched || authorship) continue;
    object(context, "UNVOUCHED_DESTINATION", {
      subject: destination.key,
      decision: context.call.effect === "read" ? "warn" : "require_approval",
      message: `Untrusted content may have chosen ${destination.shown} as a destination.`,
      remedy: hearsUser(context)
        ? "Have the user name it in their own words, or list it in the task's scope."
        : "Use an internal destination, or have a reviewer approve the call.",
      causes: [untrusted],
      values: { destination: destination.shown },
      ...offerToClear(context, destination),
    });
  }
}
