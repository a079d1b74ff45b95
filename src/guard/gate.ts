/** From the engine's step to the final answer: refusals, approvals, monitor mode and incidents. */
import { withAdvice } from "../advisor/finding.ts";
import { stops, strictest } from "../engine/index.ts";
import type { Finding, Step } from "../engine/types.ts";
import type { CallFact, CheckpointFact, ResultFact } from "../facts/types.ts";
import { answerOf, explain, refusal } from "./answers.ts";
import {
  type ApprovalRow,
  ask,
  cancel,
  type Held,
  MAX_PENDING_PER_TASK,
  pendingRequests,
  requestFor,
  settle,
} from "./approvals.ts";
import type { Answer, SubmitOptions } from "./backend-types.ts";
import { type EventEntry, entryOf, record, type Scene } from "./scene.ts";
import { raiseIncidents } from "./suspensions.ts";
import { noteStep } from "./task-rows.ts";

export interface Gated {
  fact: CallFact | CheckpointFact | ResultFact;
  step: Step;
  held: Held;
  /** The guard's own reason to stop it, whatever the engine says. */
  refused?: Finding;
  ran?: SubmitOptions["ran"];
  notes?: Pick<EventEntry, "by" | "outcome">;
}

const needsApproval = ({ decision }: Finding): boolean => decision === "require_approval";

/** A concern stands only on a request that shows it. */
const hidesConcern = (request: ApprovalRow, { advice }: Held): boolean =>
  advice?.outcome === "concern" && advice.decision === "require_approval" && request.advice?.outcome !== "concern";

function stopped(fact: Gated["fact"]): Gated["fact"] {
  if (fact.type === "call") return { ...fact, state: "denied" };
  return fact.type === "result" ? { ...fact, withheld: true } : fact;
}

/** The request, approved if the host's user said yes to it and no approver group had to. */
function currentRequest(scene: Scene, { held, ran }: Gated): ApprovalRow | undefined {
  const request = requestFor(scene, held.binding);
  const isTheirs = request?.status === "pending" && request.approvers.length === 0;
  return isTheirs && ran?.by !== undefined ? settle(scene, request, "approved", ran.by) : request;
}

function refusalToAsk(scene: Scene, request: ApprovalRow | undefined): Finding | undefined {
  if (request?.status === "rejected") {
    return refusal(
      "APPROVAL_REJECTED",
      `${request.by} rejected it.${request.note ? ` Their note: ${request.note}` : ""}`,
    );
  }
  if (request?.status === "pending" || pendingRequests(scene).length < MAX_PENDING_PER_TASK) return undefined;
  return refusal("TOO_MANY_APPROVALS", `This task already has ${MAX_PENDING_PER_TASK} requests pending.`);
}

function letThrough(
  scene: Scene,
  gated: Gated,
  entry: EventEntry,
  request?: ApprovalRow,
  lifted: Finding[] = [],
): Answer {
  if (gated.ran) Object.assign(entry, { ran: true, by: gated.ran.by });
  // Used up even where a grant made it needless, or it would admit a second call.
  if (request?.status === "approved") entry.approved = { id: request.id, lifted: lifted.map(({ key }) => key) };
  record(scene, entry);
  if (request?.status === "approved") settle(scene, request, "used");
  else if (request) cancel(scene, request);
  const lifts = lifted.filter(({ standing }) => standing).map(({ key }) => key);
  if (lifts.length > 0) record(scene, { ...entryOf(scene, { type: "grant", lifts }), by: request?.by });
  return answerOf(scene.task, entry);
}

function stop(scene: Scene, gated: Gated, entry: EventEntry, request: ApprovalRow | undefined): Answer {
  const { held } = gated;
  const step = withAdvice(gated.step, held.advice);
  const canAsk = !gated.refused && step.decision === "require_approval";
  const refused = canAsk ? refusalToAsk(scene, request) : gated.refused;
  entry.fact = stopped(gated.fact);
  entry.refused = refused?.code;
  record(scene, entry);

  const isOutdated = request?.status === "approved" || (request?.status === "pending" && hidesConcern(request, held));
  let shown = canAsk && !isOutdated ? request : undefined;
  if (canAsk && !refused && !shown) {
    // A request that no longer covers every finding gives way to one that shows them all.
    if (request) cancel(scene, request);
    shown = ask(scene, held, step.findings.filter(needsApproval));
  }
  return explain(answerOf(scene.task, entry), held.kind, refused, shown);
}

/** Records a call, checkpoint or gated result, as let through or as stopped. */
export function gate(scene: Scene, gated: Gated): Answer {
  const { fact, held, refused, ran } = gated;
  const step = withAdvice(gated.step, held.advice);
  const request = currentRequest(scene, gated);
  const seen = request?.status === "approved" ? request.findings : [];
  const lifted = step.findings.filter((found) => needsApproval(found) && seen.some(({ key }) => key === found.key));
  const remaining = lifted.length > 0 ? step.findings.filter((found) => !lifted.includes(found)) : step.findings;
  const objects = stops(strictest(remaining.map(({ decision }) => decision)));

  const entry = Object.assign(entryOf(scene, fact, gated.step), gated.notes);
  if (held.advice) entry.advice = held.advice;
  const passes = ran !== undefined || (!refused && (!objects || scene.monitors));
  if (passes && objects && !ran) entry.monitored = true;
  const answer = passes ? letThrough(scene, gated, entry, request, lifted) : stop(scene, gated, entry, request);
  if (!scene.monitors) raiseIncidents(scene, step.id, remaining);
  noteStep(scene, step, answer.decision, fact.type === "call");
  return answer;
}
