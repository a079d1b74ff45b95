import { type CallContext, offerToClear } from "../context.ts";
import { object } from "../findings.ts";
import { isClearedByReviewer } from "../grants.ts";
import { voucherOf } from "../provenance.ts";

/** A link that the agent passes on borrows the trust that its reader has in the sender. */
export function unvouchedLink(context: CallContext): void {
  const { state, line, lineage, call } = context;
  if (!lineage.untrusted) return;
  for (const link of call.links ?? []) {
    if (voucherOf(state, line, link) || isClearedByReviewer(state, link)) continue;
    object(context, "UNVOUCHED_LINK", {
      subject: link.key,
      decision: "require_approval",
      message: `The text passes on a link to ${link.shown}, which untrusted content may have chosen.`,
      remedy: "Leave the link out, or have a reviewer check it.",
      causes: [lineage.untrusted],
      values: { link: link.shown },
      ...offerToClear(context, link),
    });
  }
}
