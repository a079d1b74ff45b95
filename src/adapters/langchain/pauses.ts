/** LangGraph's pause, in the form that LangChain's own human-in-the-loop middleware gives it. */
import type { ToolCall } from "@langchain/core/messages";
import { interrupt } from "@langchain/langgraph";
import { isFields } from "../../facts/fields.ts";
import { proposedIn } from "./history.ts";

/** What LangGraph tells a node of its pauses. It has no public way to ask without pausing. */
export interface Configurable {
  __pregel_checkpointer?: unknown;
  __pregel_resume_map?: unknown;
  __pregel_scratchpad?: {
    resume: unknown[];
    nullResume?: unknown;
    interruptCounter: number;
    currentTaskInput?: unknown;
  };
}

/** The value of the interrupt. */
export interface ApprovalInterrupt {
  type: "tool_approval";
  tool_call_id?: string;
  name: string;
  args: Record<string, unknown>;
  description: string;
  /** For `guard.approvals`. */
  approvalId?: string;
}

/** A resumed node runs from the top, and the results of its other calls would be lost. So a call must be alone in it. */
export function canPause(graph: Configurable): boolean {
  const input = graph.__pregel_scratchpad?.currentTaskInput;
  const isAlone = (isFields(input) && "lg_tool_call" in input) || proposedIn(input).length === 1;
  return isAlone && Boolean(graph.__pregel_checkpointer);
}

/** Whether a pause is being answered: the node's own, or that of a sub-agent inside it. */
export const isResumed = (graph: Configurable): boolean =>
  graph.__pregel_resume_map !== undefined || isAnswerWaiting(graph);

/** Whether the node runs again after a pause, so that the next `interrupt` returns an answer. */
export function isAnswerWaiting({ __pregel_scratchpad: pad }: Configurable): boolean {
  return pad !== undefined && (pad.nullResume !== undefined || pad.resume.length > pad.interruptCounter + 1);
}

/** Pauses the graph. Once it is resumed, returns what to tell the model if the answer was anything but yes. */
export function askToGoOn({ id, name, args }: ToolCall, description: string, approvalId?: string): string | undefined {
  const question: ApprovalInterrupt = { type: "tool_approval", tool_call_id: id, name, args, description, approvalId };
  const answer: unknown = interrupt(question);
  if (isFields(answer) && answer.type === "approve") return undefined;
  const note = isFields(answer) && typeof answer.message === "string" ? ` ${answer.message}` : "";
  return `The call to ${name} did not run: it was declined.${note}`;
}
