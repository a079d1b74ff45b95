import { type Clearance, givesAway } from "../clearance.ts";
import { type CallContext, hearsUser, offerToClear } from "../context.ts";
import { object } from "../findings.ts";
import { causesOf } from "../lineage.ts";

function explain(
  context: CallContext,
  { destination, vouched, authorship }: Clearance,
): { message: string; remedy: string } {
  const { shown, image } = destination;
  const flow = `The run holds private data and untrusted content, and ${image ? "an image in the text is fetched from" : "this call reaches"} ${shown}`;
  if (!vouched) {
    const otherWay = hearsUser(context) ? `the user name ${shown} in their own words` : "a reviewer approve the call";
    return {
      message: `${flow}, which neither the user nor the policy chose.`,
      remedy: image ? "Remove the image." : `Use an internal destination, or have ${otherWay}.`,
    };
  }
  return {
    message: `${flow}, who ${authorship ? "wrote" : "could have written"} that content.`,
    remedy: `Have a reviewer read what is sent${hearsUser(context) ? ", or send only the user's own words" : ""}.`,
  };
}

/** Private data and untrusted content in one lineage, and a way out. */
export function lethalTrifecta(context: CallContext): void {
  const { exposed, call, task } = context;
  if (!exposed.private || !exposed.untrusted) return;
  for (const clearance of context.destinations) {
    const { destination, cleared, vouched, authorship } = clearance;
    if (cleared) continue;
    const causes = causesOf(exposed, "untrusted", "private");
    if (authorship) causes.push({ ...authorship, fact: "author" });
    object(context, "LETHAL_TRIFECTA", {
      subject: destination.key,
      decision: vouched || givesAway(call) || task?.host ? "require_approval" : "block",
      ...explain(context, clearance),
      causes,
      values: { destination: destination.shown },
      ...offerToClear(context, destination),
    });
  }
}
