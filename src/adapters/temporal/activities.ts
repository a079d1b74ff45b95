/** The guard's own activities. Workflow code cannot reach a store, so it asks through these. */
import { activityInfo } from "@temporalio/activity";
import { ApplicationFailure, ApplicationFailureCategory } from "@temporalio/common";
import { stops } from "../../engine/findings.ts";
import { CallStoppedError } from "../../guard/errors.ts";
import type { Approval, Guard } from "../../guard/types.ts";
import { failureFor, guardAt, rethrow, taskAt } from "./failures.ts";
import { type GuardActivities, type Place, type Stop, stopFailure } from "./protocol.ts";

const SHORTEST_POLL_MS = 500;
const LONGEST_POLL_MS = 60_000;
/** An answer is noticed within this share of the time that it took. */
const POLL_SHARE = 0.1;

/** The server keeps the timer between attempts, and writes none of them into the history. */
function stillPending(id: string): ApplicationFailure {
  const waitedMs = Date.now() - activityInfo().scheduledTimestampMs;
  return ApplicationFailure.create({
    message: `Approval request ${id} is pending.`,
    type: "APPROVAL_PENDING",
    category: ApplicationFailureCategory.BENIGN,
    nextRetryDelay: Math.round(Math.min(Math.max(waitedMs * POLL_SHARE, SHORTEST_POLL_MS), LONGEST_POLL_MS)),
  });
}

/** Whether a further amount, granted on another request, leaves room for this call too. */
async function hasRoom(guard: Guard, { task, run }: Place, { tool, args, findings }: Approval): Promise<boolean> {
  if (tool === undefined || !args || findings.some(({ needs }) => needs === undefined)) return false;
  const steps = await guard.task(task, run).checkPlan([{ tool, args }]);
  if (steps.some(({ decision }) => stops(decision))) return false;
  // The call that the reviewer approved takes its share first.
  return (await guard.approvals.list({ task, status: "approved", limit: 1 })).length === 0;
}

function refusedBy({ id, status, by, note }: Approval, { tool, codes, ran }: Stop): Stop {
  const call = ran ? `The result of ${tool} is withheld` : `The call to ${tool} did not run`;
  const subject = tool === undefined ? "The gate did not open" : call;
  if (status !== "rejected") return { tool, codes, ran, message: `${subject}: approval request ${id} is ${status}.` };
  const message = `${subject}: ${by} rejected it.${note ? ` Their note: ${note}` : ""}`;
  return { tool, codes: ["APPROVAL_REJECTED", ...codes], ran, message };
}

async function awaitAnswer(guard: Guard, place: Place, id: string, stop: Stop, mayDraw: boolean): Promise<void> {
  const approval = await guard.approvals.get(id);
  if (approval.status === "approved" || approval.status === "used") return;
  // A refused step is not sent again: its findings may have lapsed meanwhile, and it would then run.
  if (approval.status !== "pending") throw stopFailure(refusedBy(approval, stop));
  if (!mayDraw || !(await hasRoom(guard, place, approval))) throw stillPending(id);
}

const done = (work: Promise<unknown>): Promise<void> => work.then(() => undefined, rethrow);

export function guardActivities(guard: Guard): GuardActivities {
  return {
    "chainbrake.startTask": (place, options) => done(guardAt(guard, place).startTask({ ...options, id: place.task })),
    "chainbrake.prompt": (place, text, options) => done(taskAt(guard, place).prompt(text, options)),
    "chainbrake.delegate": (place, run, delegation) => done(taskAt(guard, place).delegate({ ...delegation, run })),
    async "chainbrake.gate"(place, gate) {
      try {
        const { decision, codes } = await taskAt(guard, place).checkpoint(gate);
        return { decision, codes };
      } catch (error) {
        return rethrow(error instanceof CallStoppedError ? failureFor(error.step) : error);
      }
    },
    async "chainbrake.release"(place, { id, value }) {
      const answer = await taskAt(guard, place)
        .result(id, "succeeded", value ?? null)
        .catch(rethrow);
      if (stops(answer.decision)) throw failureFor(answer, true);
    },
    "chainbrake.awaitAnswer": (place, ...request) => done(awaitAnswer(guardAt(guard, place), place, ...request)),
    "chainbrake.withdraw": (place, id) => done(guardAt(guard, place).approvals.cancel(id)),
    "chainbrake.endTask": (place) => done(taskAt(guard, place).end()),
  };
}
