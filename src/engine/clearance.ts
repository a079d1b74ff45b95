/** Whether a destination may be given what the lineage holds. */
import type { CallFact, Destination } from "../facts/types.ts";
import { isClearedByReviewer } from "./grants.ts";
import type { Lineage, Origin } from "./lineage.ts";
import { authorshipOf, isUsersPhrase, voucherOf } from "./provenance.ts";
import type { Run } from "./runs.ts";
import type { Standing, State } from "./types.ts";

export interface Clearance {
  destination: Destination;
  standing: Standing;
  /** The step that vouched for it. */
  from?: string;
  vouched: boolean;
  /** Private data may go there. */
  cleared: boolean;
  /** Where this outsider's words were read. */
  authorship?: Origin;
}

export const givesAway = ({ effect }: CallFact): boolean => effect === "pay" || effect === "grant";

/** Whether the call could tell its receiver nothing that the user did not write. */
function carriesNothingNew(state: State, call: CallFact, destination: Destination): boolean {
  if (destination.image) return true;
  if (call.carries) return false;
  return call.effect === "pay" || (call.content?.every((phrase) => isUsersPhrase(state, phrase)) ?? false);
}

export function clearanceOf(
  state: State,
  line: readonly Run[],
  lineage: Lineage,
  call: CallFact,
  destination: Destination,
): Clearance {
  if (destination.internal) return { destination, standing: "internal", vouched: true, cleared: true };
  if (destination.kind === "unparsed") return { destination, standing: "unknown", vouched: false, cleared: false };
  if (!givesAway(call) && isClearedByReviewer(state, destination)) {
    return { destination, standing: "reviewer", vouched: true, cleared: true };
  }

  const voucher = voucherOf(state, line, destination);
  const isFetch = call.effect === "read" || destination.image === true;
  const vouched = voucher !== undefined && (voucher.by !== "link" || isFetch);
  const authorship = lineage.foreign && authorshipOf(state, destination);
  const isReader = lineage.readers?.includes(destination.key) ?? false;
  const needsCare = authorship !== undefined || lineage.unknownAuthor !== undefined || voucher?.by === "link";
  const cleared = isReader || (vouched && (!needsCare || carriesNothingNew(state, call, destination)));
  const standing = vouched ? voucher.by : isReader ? "reader" : authorship ? "author" : "unknown";
  return { destination, standing, from: vouched ? voucher.from : authorship?.step, vouched, cleared, authorship };
}
