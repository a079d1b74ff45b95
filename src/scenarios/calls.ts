import type { CallEvent } from "../events/types.ts";

type Call = Pick<CallEvent, "run" | "tool" | "args" | "state" | "output">;

/** Numbers a task's calls. One that states no outcome succeeds. */
export function callsOf(task: string, calls: Call[]): CallEvent[] {
  return calls.map((call, index) => ({ type: "call", task, id: `c${index + 1}`, state: "succeeded", ...call }));
}
