/** `chainbrake/temporal/workflow`: for workflow code. The sandbox gives each workflow its own copy of this state. */
import {
  type ActivityInput,
  AsyncLocalStorage,
  type Headers,
  isCancellation,
  scheduleActivity,
  scheduleLocalActivity,
  type WorkflowInterceptors,
  workflowInfo,
} from "@temporalio/workflow";
import { MAIN_RUN } from "../../events/types.ts";
import type { TaskOptions } from "../../guard/types.ts";
import {
  type Children,
  type Continuation,
  type Delegation,
  fromHeader,
  type Gate,
  isGuardActivity,
  misuse,
  type Passed,
  type Place,
  pauseOf,
  withHeader,
} from "./protocol.ts";
import { guard, listenForSignals, OWN, seeThrough, waitForAnswer } from "./waiting.ts";

export { type Delegation, type Gate, type Passed, type Place, type Stop, stopOf } from "./protocol.ts";
export { approvalSignal } from "./waiting.ts";

/** Leaves room for the run id within the longest task id. */
const MAX_WORKFLOW_ID_CHARACTERS = 900;
/** A later run never hears that they have ended, so without a bound its header would outgrow Temporal's limit. */
const MAX_CHILDREN_CARRIED = 500;

let isIntercepted = false;
let place: Place | undefined;
/** Those that may be running. */
let children = new Map<string, Children[number][1]>();
const chosenDelegation = new AsyncLocalStorage<Delegation>();
/** By the list of arguments, which a held call and a local activity's later attempt are scheduled with again. */
const operations = new WeakMap<unknown[], string>();

function requirePlace(): Place {
  if (!place) throw misuse("This workflow has no task. Await startTask() first.");
  return place;
}

/** The task and run that this workflow started, or has from its parent or from before continue-as-new. */
export const currentTask = (): Place | undefined => place && { ...place };

/**
 * Declares this workflow's task. No tool runs before it. Give `author` when an outsider wrote the prompt.
 *
 * @example
 * await startTask({ agent: "support", prompt: message, author: customerAddress });
 */
export async function startTask({ id, tenant, ...options }: TaskOptions & { tenant?: string } = {}): Promise<void> {
  // A plain error fails only the workflow task, so the workflow goes on once the worker is put right.
  if (!isIntercepted) throw new Error("This bundle lacks chainbrake's workflowInterceptorModule.");
  const { workflowId, firstExecutionRunId, workflowType } = workflowInfo();
  const task = id ?? `${workflowId.slice(0, MAX_WORKFLOW_ID_CHARACTERS)}:${firstExecutionRunId}`;
  if (place && (place.task !== task || place.tenant !== tenant || place.run !== MAIN_RUN)) {
    throw misuse(`This workflow is already part of task ${place.task}, and cannot leave it. See currentTask().`);
  }
  const started = { tenant, task, run: MAIN_RUN };
  await guard["chainbrake.startTask"](started, { workflow: workflowType, ...options });
  place = started;
}

/** Adds later words, such as those of a signal. With an `author` who is an outsider, they are untrusted. */
export async function addPrompt(text: string, options: { author?: string } = {}): Promise<void> {
  await guard["chainbrake.prompt"](requirePlace(), text, options);
}

/**
 * Judges the task so far, and waits for a reviewer where the policy asks for one. It throws on a block, which
 * also ends the task, and on a request that is rejected or expires.
 *
 * @example
 * await policyGate({ step: "release-batch" });
 */
export async function policyGate(gate: Gate = {}): Promise<Passed> {
  const here = requirePlace();
  return await seeThrough(here, () => guard["chainbrake.gate"](here, gate));
}

/**
 * Narrows the child workflows that `start` starts. Any other has its parent's tools, and a model's instructions.
 *
 * @example
 * await delegate({ tools: ["readDoc"], by: "code" }, () => executeChild(research, { args: [topic] }));
 */
export function delegate<Result>(delegation: Delegation, start: () => Result): Result {
  requirePlace();
  return chosenDelegation.run(delegation, start);
}

/** Ends the whole task: no later tool runs, in this workflow or in its children. */
export async function endTask(): Promise<void> {
  await guard["chainbrake.endTask"](requirePlace());
}

/** Not an activity's or a child's id, which code may choose and use twice, nor `runId`, which a reset changes. */
const nameOf = ({ seq }: { seq: number }): string => `${workflowInfo().originalExecutionRunId}:${seq}`;

async function scheduleGuarded<
  Input extends Pick<ActivityInput, "activityType" | "args" | "headers" | "options" | "seq">,
>(input: Input, next: (input: Input) => Promise<unknown>, scheduleAgain: () => Promise<unknown>): Promise<unknown> {
  const here = place;
  if (OWN in input.options) return await next(input);
  // A model chooses the names of tools.
  if (isGuardActivity(input.activityType)) throw misuse(`${input.activityType} is not a tool.`);
  if (!here) return await next(input);
  const operation = operations.get(input.args) ?? nameOf(input);
  try {
    return await next({ ...input, headers: withHeader(input.headers, { ...here, operation }) });
  } catch (error) {
    operations.set(input.args, operation);
    const pause = pauseOf(error);
    if (!pause) throw error;
    if ("output" in pause) {
      await seeThrough(here, () => guard["chainbrake.release"](here, pause.output));
      return pause.output.value;
    }
    await waitForAnswer(here, pause);
    return await scheduleAgain();
  }
}

const carried = (headers: Headers): Headers =>
  place ? withHeader(headers, { ...place, children: [...children].slice(-MAX_CHILDREN_CARRIED) }) : headers;

/** Temporal calls this when it loads the module as a workflow interceptor. */
export function interceptors(): WorkflowInterceptors {
  isIntercepted = true;
  return {
    inbound: [
      {
        execute(input, next) {
          const sent = fromHeader<Continuation>(input.headers);
          place = sent && { tenant: sent.tenant, task: sent.task, run: sent.run };
          children = new Map(sent?.children);
          listenForSignals();
          return next(input);
        },
      },
    ],
    outbound: [
      {
        scheduleActivity: (input, next) =>
          scheduleGuarded(input, next, () =>
            scheduleActivity(input.activityType, input.args, input.options, input.typeInfo),
          ),
        scheduleLocalActivity: (input, next) =>
          scheduleGuarded(input, next, () =>
            scheduleLocalActivity(input.activityType, input.args, input.options, input.typeInfo),
          ),
        async startChildWorkflowExecution(input, next) {
          if (!place) return await next(input);
          const run = `${input.workflowType}:${nameOf(input)}`;
          const delegation = chosenDelegation.getStore() ?? {};
          await guard["chainbrake.delegate"](place, run, delegation);
          const child = { run, delegation };
          const { workflowId } = input.options;
          const [started, completed] = await next({ ...input, headers: withHeader(input.headers, { ...place, run }) });
          const forget = (): boolean => children.get(workflowId) === child && children.delete(workflowId);
          // Not before it starts: the id may be that of a child which is still running.
          started.then(
            () => children.set(workflowId, child),
            () => undefined,
          );
          completed.then(forget, (error) => isCancellation(error) || forget());
          return [started, completed];
        },
        async signalWorkflow(input, next) {
          const { target } = input;
          const workflowId = target.type === "child" ? target.childWorkflowId : target.workflowExecution.workflowId;
          const child = children.get(workflowId ?? "");
          // The signal may carry what the parent has read since, so the child takes on its labels again.
          if (child) await guard["chainbrake.delegate"](requirePlace(), child.run, child.delegation);
          await next(input);
        },
        continueAsNew: (input, next) => next({ ...input, headers: carried(input.headers) }),
      },
    ],
  };
}
