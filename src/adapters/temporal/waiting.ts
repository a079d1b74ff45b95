/** Workflow code: the durable wait for a reviewer. Only the ledger knows an answer, so nothing here can forge one. */
import {
  ActivityCancellationType,
  CancellationScope,
  condition,
  defineSignal,
  isCancellation,
  proxyActivities,
  type SignalDefinition,
  setHandler,
} from "@temporalio/workflow";
import { type GuardActivities, type Place, pauseOf, type Stop } from "./protocol.ts";

/** Marks the options of the guard's own activities. */
export const OWN: unique symbol = Symbol("chainbrake");

const OPTIONS = {
  [OWN]: true,
  startToCloseTimeout: "30s",
  retry: { maximumInterval: "1m" },
  cancellationType: ActivityCancellationType.TRY_CANCEL,
} as const;

/** These are retried for as long as the store is away. */
export const guard: GuardActivities = proxyActivities<GuardActivities>(OPTIONS);
/** A cancelled workflow must not hang on a store that is away. A request that is left behind expires. */
const briefly = proxyActivities<GuardActivities>({ ...OPTIONS, retry: { maximumAttempts: 3 } });

/** Tells a waiting workflow to look at the ledger now, and not at its next poll. It approves nothing. */
export const approvalSignal: SignalDefinition = defineSignal("chainbrake.approval");

/** How often an unanswered call may try for a share of a further amount. This bounds the history. */
const MAX_DRAWS = 5;

let signals = 0;
const waits = new Map<string, number>();

export function listenForSignals(): void {
  setHandler(approvalSignal, () => void signals++);
}

/** Whether `poll` completed before the next signal. */
function completesUnprompted(poll: () => Promise<void>): Promise<boolean> {
  const seen = signals;
  return CancellationScope.cancellable(async () => {
    try {
      return await Promise.race([poll().then(() => true), condition(() => signals > seen).then(() => false)]);
    } finally {
      CancellationScope.current().cancel();
    }
  });
}

/** Resolves when the held step is worth sending again, and throws its stop if it was refused. */
export async function waitForAnswer(
  place: Place,
  { approvalId, stop }: { approvalId: string; stop: Stop },
): Promise<void> {
  const earlier = waits.get(approvalId) ?? 0;
  waits.set(approvalId, earlier + 1);
  const poll = (): Promise<void> => guard["chainbrake.awaitAnswer"](place, approvalId, stop, earlier < MAX_DRAWS);
  try {
    for (let isAnswered = false; !isAnswered; ) isAnswered = await completesUnprompted(poll);
  } catch (error) {
    if (isCancellation(error)) {
      await CancellationScope.nonCancellable(() => briefly["chainbrake.withdraw"](place, approvalId)).catch(
        () => undefined,
      );
    }
    throw error;
  }
}

/** Sends a gate or a result until it passes or is stopped. New findings may need a new approval. */
export async function seeThrough<Result>(place: Place, send: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await send();
    } catch (error) {
      const pause = pauseOf(error);
      if (!pause || "output" in pause) throw error;
      await waitForAnswer(place, pause);
    }
  }
}
