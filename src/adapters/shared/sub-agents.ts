/** An agent that runs inside a guarded tool is a sub-agent of the run that called the tool. */
import { AsyncLocalStorage } from "node:async_hooks";
import type { Task } from "../../guard/types.ts";

/** Where a call is judged: the task that the application gave, and the run of it that makes the call. */
export interface Caller {
  task: Task;
  run: Task;
}

interface Enclosing extends Caller {
  callId: string;
  isRunning: boolean;
  delegated?: Promise<Task>;
}

const enclosingCall = new AsyncLocalStorage<Enclosing>();

const isSameRun = (one: Task, other: Task): boolean =>
  one.id === other.id && one.tenant === other.tenant && one.run === other.run;

export async function callerIn(task: Task): Promise<Caller> {
  const enclosing = enclosingCall.getStore();
  // Work that outlives the call would miss whatever the parent reads later, so it counts as the parent's.
  if (!enclosing?.isRunning || !isSameRun(enclosing.task, task)) return { task, run: task };
  // Named after the call, so that a sub-agent which is resumed after a restart finds its run again.
  enclosing.delegated ??= enclosing.run.delegate({ run: `agent:${enclosing.callId}` });
  return { task, run: await enclosing.delegated };
}

export async function enclose<Output>(
  { task, run }: Caller,
  callId: string,
  work: () => Output,
): Promise<Awaited<Output>> {
  const enclosing: Enclosing = { task, run, callId, isRunning: true };
  try {
    return await enclosingCall.run(enclosing, work);
  } finally {
    enclosing.isRunning = false;
  }
}
