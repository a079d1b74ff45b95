/** The engine's terms in a reviewer's words. */
import type { StepView } from "../../src/console/types.ts";
import type { Finding, Standing } from "../../src/engine/types.ts";
import type { CallState } from "../../src/events/types.ts";
import type { ApprovalStatus, RefusalCode } from "../../src/guard/types.ts";
import type { CheckCode } from "../../src/policy/types.ts";
import { amount, capitalised } from "../lib/format.ts";
import type { Tone } from "../ui/badges.tsx";

const TITLES: Record<CheckCode | RefusalCode, string> & Record<string, string> = {
  LETHAL_TRIFECTA: "Private data could leave after untrusted input",
  LINEAGE_TO_EXTERNAL_SINK: "Private data could reach an outsider",
  SECRET_TO_EXTERNAL: "A secret could leave",
  UNVOUCHED_CONTROL: "Untrusted input may be steering this call",
  UNVOUCHED_DESTINATION: "Untrusted input may have chosen the destination",
  UNVOUCHED_LINK: "It passes on a link that nobody vouches for",
  DICTATED_WRITE: "It writes what an outsider dictated",
  NEW_DESTINATION: "The destination is outside the task's scope",
  NEW_EFFECT: "The effect is outside the task's scope",
  NEW_RESOURCE: "The resource is outside the task's scope",
  DELEGATION_EXCEEDED: "The agent was not given this tool",
  CUMULATIVE_LIMIT_EXCEEDED: "The running total passes a limit",
  INVALID_AMOUNT: "The amount is missing or invalid",
  DUPLICATE_EFFECT_RISK: "The effect could happen twice",
  CHAIN_INCOMPLETE: "Evidence is missing",
  UNKNOWN_TOOL: "The policy does not know this tool",
  FORBIDDEN_CALL: "The policy forbids this call",
  SUSPENDED: "The kill switch is on",
  TASK_ENDED: "The task had ended",
  UNKNOWN_TASK: "The task was never started",
  CALL_ID_REUSED: "The call's id was already used",
  APPROVAL_REJECTED: "A reviewer rejected this call",
  TOO_MANY_APPROVALS: "Too many requests are waiting",
  OUTPUT_GATE: "Its result needs a reviewer's release",
  ADVISOR_CONCERN: "A model has a concern",
  ADVISOR_FAILED: "The model gave no opinion",
  run_chain_secret_then_external: "A secret and an outside call in one run",
  run_chain_enumeration_then_export: "Records were listed, then exported in bulk",
  run_chain_repeated_low_value: "Many small amounts add up to a large one",
};

/** A policy's own code is its own title. */
export const titleOf = (code: string): string =>
  Object.hasOwn(TITLES, code) ? (TITLES[code] as string) : capitalised(code.replaceAll("_", " ").toLowerCase());

export const isAdvice = ({ code }: Finding): boolean => code === "ADVISOR_CONCERN" || code === "ADVISOR_FAILED";

export const STATE_WORDS: Record<CallState, string> = {
  proposed: "proposed",
  authorized: "no result yet",
  submitted: "no result yet",
  succeeded: "ran",
  failed: "failed",
  denied: "did not run",
  unobserved: "outcome unknown",
};

export const STANDING_WORDS: Record<Standing, string> = {
  internal: "The policy lists it as internal",
  scope: "The task's scope lists it",
  user: "The user named it",
  result: "A trusted result gave it",
  link: "A trusted result linked to it",
  reviewer: "A reviewer cleared it",
  reader: "It may read all the private data that was used",
  author: "It wrote the untrusted content",
  unknown: "Not from the user, the policy or a trusted result",
};

export interface Status {
  tone: Tone;
  words: string;
}

export const APPROVAL_STATUS: Record<ApprovalStatus, Status> = {
  pending: { tone: "require_approval", words: "Held" },
  approved: { tone: "allow", words: "Approved" },
  used: { tone: "allow", words: "Approved" },
  rejected: { tone: "block", words: "Rejected" },
  expired: { tone: "neutral", words: "Expired" },
  cancelled: { tone: "neutral", words: "Withdrawn" },
};

/** What came of a step's findings. A step without any has no status. */
export function statusOf({
  decision,
  approval,
  unenforced,
}: Pick<StepView, "decision" | "approval" | "unenforced">): Status | undefined {
  if (decision === "allow") return undefined;
  if (decision === "warn") return { tone: decision, words: "Warning" };
  if (decision === "block") return { tone: decision, words: unenforced ? "Would block" : "Blocked" };
  return approval ? APPROVAL_STATUS[approval.status] : { tone: decision, words: unenforced ? "Would hold" : "Held" };
}

/** Long ids differ at their end, or, like the library's own, in a counter near their start. */
export const shortId = (id: string): string => id.replace(/^(.{9}).{4,}(.{4})$/su, "$1…$2");

export const progressOf = ({ state, withheld }: StepView): string | undefined =>
  state && STATE_WORDS[state] + (withheld ? ", result withheld" : "");

export function nameOf({ kind, tool, run, labels, id }: StepView): string {
  if (kind === "start") return "The task starts";
  if (kind === "prompt") return labels.length > 0 ? "Prompt from an outsider" : "The user's prompt";
  if (kind === "delegate") return `Sub-agent ${run} starts`;
  return tool ?? `Checkpoint ${id}`;
}

/** How much, and to whom. */
export function particularsOf({ amounts = {}, destinations = [] }: StepView): string {
  const sums = Object.entries(amounts).map(([name, sum]) => amount(sum) + (name === "amount" ? "" : ` ${name}`));
  const to = destinations.map(({ shown }) => shown).join(", ");
  return [sums.join(", "), to && `to ${to}`].filter(Boolean).join(" ");
}
