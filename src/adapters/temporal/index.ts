/** `chainbrake/temporal`: the worker's side. Workflow code imports `chainbrake/temporal/workflow`. */
import { fileURLToPath } from "node:url";
import type { ActivityInterceptorsFactory, WorkerOptions } from "@temporalio/worker";
import { ChainbrakeError } from "../../errors.ts";
import type { CallOptions, Guard } from "../../guard/types.ts";
import { guardActivities } from "./activities.ts";
import { guardAttempt } from "./attempt.ts";
import { isGuardActivity } from "./protocol.ts";

export { type Stop, stopOf } from "./protocol.ts";

export interface TemporalOptions extends Pick<CallOptions, "hadNoEffect"> {
  /** Activities that are not tools, such as the one that calls the model. Every other activity is guarded. */
  except?: readonly string[];
}

/** The workflow interceptors' module, for `bundleWorkflowCode` and for replay. */
export const workflowInterceptorModule: string = fileURLToPath(import.meta.resolve("chainbrake/temporal/workflow"));

function activityInterceptor(guard: Guard, { except = [], hadNoEffect }: TemporalOptions): ActivityInterceptorsFactory {
  if (!Array.isArray(except)) throw new ChainbrakeError("INVALID_USAGE", "except must be a list of activity names.");
  const unguarded = new Set(except);
  const options = { hadNoEffect };
  return (context) => {
    const { activityType } = context.info;
    if (unguarded.has(activityType) || isGuardActivity(activityType)) return {};
    return { inbound: { execute: (input, next) => guardAttempt(guard, options, context, input, next) } };
  };
}

/**
 * Adds the guard to a worker's options. All workers of a task must share one store, or one service.
 *
 * @example
 * const worker = await Worker.create(guardWorker(guard, { taskQueue, workflowsPath, activities }));
 */
export function guardWorker(guard: Guard, worker: WorkerOptions, options: TemporalOptions = {}): WorkerOptions {
  const { activity = [], workflowModules = [] } = worker.interceptors ?? {};
  return {
    ...worker,
    activities: { ...worker.activities, ...guardActivities(guard) },
    interceptors: {
      ...worker.interceptors,
      // Innermost, so that what is judged is what the tool gets.
      activity: [...activity, activityInterceptor(guard, options)],
      // Outermost, since a call that was held goes through the others again. A ready bundle has its own list.
      workflowModules: worker.workflowBundle ? workflowModules : [workflowInterceptorModule, ...workflowModules],
    },
  };
}
