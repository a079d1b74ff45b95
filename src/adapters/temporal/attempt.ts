/** One attempt at a tool activity: decided, reserved, run and recorded. */
import { randomBytes } from "node:crypto";
import { CompleteAsyncError, type Context, type Info } from "@temporalio/activity";
import { ApplicationFailure } from "@temporalio/common";
import type { ActivityExecuteInput } from "@temporalio/worker";
import { stops } from "../../engine/findings.ts";
import { NoEffectError } from "../../guard/errors.ts";
import type { CallOptions, CallRequest, Guard, Permit } from "../../guard/types.ts";
import { failureFor, isStoreAway, rethrow, taskAt } from "./failures.ts";
import { fromHeader, misuse, type Origin, pauseFailure } from "./protocol.ts";

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const PROCESS_ID = randomBytes(4).toString("hex");
let attempts = 0;

function requestOf(info: Info, args: unknown[], { operation }: Origin): CallRequest {
  const { activityType: tool, workflowExecution, activityId, attempt } = info;
  // A second argument would reach the tool unjudged.
  if (args.length > 1) throw misuse(`The tool ${tool} must take its arguments as one object.`);
  // Attempt numbers come round again, after a reset or for a local activity whose worker died.
  const id = `${workflowExecution?.runId}:${activityId}:${attempt}:${PROCESS_ID}${attempts++}`;
  // `once`, since Temporal also retries a success that it never heard of.
  return { id, tool, args: args[0] ?? {}, operation, once: true };
}

/** When Temporal gives this attempt up. A time-out of 0 is one that is not set. */
function deadlineOf({ startToCloseTimeoutMs, scheduleToCloseTimeoutMs, scheduledTimestampMs }: Info): number {
  return Math.min(
    Date.now() + (startToCloseTimeoutMs || Infinity),
    scheduledTimestampMs + (scheduleToCloseTimeoutMs || Infinity),
  );
}

/** Where this is not recorded the call stays reserved, which counts the same. */
const ignore = (): undefined => undefined;

async function release(permit: Permit, value: unknown): Promise<unknown> {
  const answer = await permit.succeed(value).catch((error) => (isStoreAway(error) ? undefined : rethrow(error)));
  if (answer && !stops(answer.decision)) return value;
  if (answer && answer.approval?.status !== "pending") throw failureFor(answer, true);
  // The workflow's history keeps the output meanwhile, so that the tool need not run again.
  const message = `The call to ${permit.answer.tool} ran, and its result waits for the guard.`;
  throw pauseFailure(message, { output: { id: permit.id, value } });
}

export async function guardAttempt(
  guard: Guard,
  options: CallOptions,
  context: Context,
  input: ActivityExecuteInput,
  next: (input: ActivityExecuteInput) => Promise<unknown>,
): Promise<unknown> {
  const { info } = context;
  const tool = info.activityType;
  const deadline = deadlineOf(info);
  const isOverdue = (): boolean =>
    Date.now() >= deadline || Boolean(context.cancellationDetails?.timedOut || context.cancellationDetails?.notFound);
  const overdue = (): Error => ApplicationFailure.retryable(`The call to ${tool} timed out.`, "CALL_TIMED_OUT");

  const origin = fromHeader<Origin>(input.headers);
  if (!origin) {
    throw misuse(`${tool} belongs to no task. Await startTask() in its workflow, or list it in "except".`);
  }
  const request = requestOf(info, input.args, origin);
  const permit = await taskAt(guard, origin).authorize(request, options).catch(rethrow);
  if (!permit.allowed) throw failureFor(permit.answer);
  if (isOverdue()) {
    await permit.fail(new NoEffectError("It timed out before it began.")).catch(ignore);
    throw overdue();
  }

  let lost: Promise<unknown> | undefined;
  const lose = (): Promise<unknown> => (lost ??= permit.lost().catch(ignore));
  const timer = setTimeout(lose, Math.min(deadline - Date.now(), LONGEST_TIMER_MS)).unref();
  let output: unknown;
  try {
    output = await next(input);
  } catch (error) {
    await lost;
    // The output of an activity that completes elsewhere never passes here.
    await (error instanceof CompleteAsyncError ? lose() : permit.fail(error).catch(ignore));
    throw error;
  } finally {
    clearTimeout(timer);
  }
  if (!lost && !isOverdue()) return await release(permit, output);
  // Temporal has given this attempt up, so its output reaches no one, and must vouch for nothing.
  await lose();
  throw overdue();
}
