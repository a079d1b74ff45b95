/**
 * A saved run resumes with whichever agent `RunState.fromString` is given, and the unguarded one has the same name.
 * But the SDK refuses a state that holds an approval for an agent it cannot reach. So each guarded run holds one for
 * an agent that only guarded agents lead to, by a handoff that no model is offered.
 */
import { Agent, type Handoff, handoff, type RunContext, RunToolApprovalItem } from "@openai/agents-core";

const NAME = "chainbrake_seal";

export const SEAL: Handoff = handoff(new Agent({ name: NAME }), { isEnabled: false });

const APPROVAL = new RunToolApprovalItem(
  { type: "function_call", name: NAME, callId: NAME, arguments: "{}" },
  SEAL.agent,
);
const sealed = new WeakSet<RunContext>();

export function seal(context: RunContext): void {
  if (sealed.has(context)) return;
  context.approveTool(APPROVAL);
  sealed.add(context);
}
