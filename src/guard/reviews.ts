/** A reviewer's answer to a request. */
import { ChainbrakeError } from "../errors.ts";
import { toDecimal } from "../facts/decimal.ts";
import type { GrantFact } from "../facts/types.ts";
import { type ApprovalRow, settle, statusAt } from "./approvals.ts";
import type { Review } from "./backend-types.ts";
import { entryOf, record, type Scene } from "./scene.ts";

const isSameName = (left: string, right: string | undefined): boolean =>
  left.trim().toLowerCase() === right?.trim().toLowerCase();

function checkReviewer({ id, agent, caller, approvers }: ApprovalRow, { by }: Review): void {
  if (isSameName(by.name, agent) || isSameName(by.name, caller)) {
    throw new ChainbrakeError("FORBIDDEN", `${by.name} is the agent that asked, and cannot answer ${id}.`);
  }
  const missing = approvers.filter((group) => !by.groups?.includes(group));
  if (missing.length > 0) {
    throw new ChainbrakeError("FORBIDDEN", `Only a member of ${missing.join(" and ")} can answer ${id}.`);
  }
}

function clearances({ id, findings }: ApprovalRow, offer: "destination" | "site"): GrantFact[] {
  const keys = new Set(findings.flatMap((finding) => finding[offer] ?? []));
  if (keys.size === 0) throw new ChainbrakeError("INVALID_USAGE", `${id} has no ${offer} that can be cleared.`);
  return [...keys].map((key) => ({ type: "grant", [offer]: key }));
}

function furtherAmount({ id, findings }: ApprovalRow, further: NonNullable<Review["further"]>): GrantFact {
  const offered = [...new Set(findings.filter(({ needs }) => needs !== undefined).map(({ rule }) => rule))];
  const rule = further.rule ?? (offered.length === 1 ? offered[0] : undefined);
  if (rule === undefined || !offered.includes(rule)) {
    const cause = offered.length > 0 ? `name one of ${offered.join(", ")}` : "it passes no limit that allows one";
    throw new ChainbrakeError("INVALID_USAGE", `Cannot grant a further amount with ${id}: ${cause}.`);
  }
  // Checked with the rest of the review.
  return { type: "grant", further: { rule, amount: toDecimal(further.amount) as string } };
}

export function applyReview(scene: Scene, row: ApprovalRow, review: Review): ApprovalRow {
  checkReviewer(row, review);
  const status = statusAt(row, scene.now);
  if (status !== "pending") throw new ChainbrakeError("CONFLICT", `${row.id} is no longer pending: it is ${status}.`);
  const { by, note, clearDestination, clearSite, further } = review;
  if (review.decision === "reject") return settle(scene, row, "rejected", by.name, note);

  const grants = [
    ...(clearDestination ? clearances(row, "destination") : []),
    ...(clearSite ? clearances(row, "site") : []),
    ...(further ? [furtherAmount(row, further)] : []),
  ];
  const approved = settle(scene, row, "approved", by.name, note);
  for (const grant of grants) record(scene, { ...entryOf(scene, grant), by: by.name });
  return approved;
}
