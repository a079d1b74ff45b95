/** Guards one function tool of the OpenAI Agents SDK, which is also what an MCP server's tools become. */
import { randomUUID } from "node:crypto";
import {
  type AgentInputItem,
  type FunctionCallResultItem,
  type FunctionTool,
  type RunContext,
  type ToolInputGuardrailDefinition,
  ToolTimeoutError,
} from "@openai/agents-core";
import { getFunctionToolDisplayName } from "@openai/agents-core/utils";
import { prepareFunctionToolInput, setFunctionToolPreparedInput } from "@openai/agents-core/utils/internal";
import { ChainbrakeError } from "../../errors.ts";
import type { CallOptions } from "../../guard/types.ts";
import { abandon, admit, following, perform, type Reading, Verdicts } from "../shared/calls.ts";
import { unwrapped } from "../shared/content.ts";
import type { Caller } from "../shared/sub-agents.ts";
import { type ErrorSource, noticingErrors } from "./caught-errors.ts";

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own list of tools has this type.
export type AnyFunctionTool = FunctionTool<any, any, unknown>;

/** What a guarded agent has been shown of its run. */
export interface History {
  firstResult?: string;
  /** Until then, its calls come from a saved state. */
  hasAskedModel?: boolean;
}

/** The calls of one response. */
export interface Turn {
  history: History;
  name: string;
  caller(): Promise<Caller>;
  options?: CallOptions;
}

/** The SDK catches what a tool throws, and by default returns this in its place. */
const CAUGHT = "An error occurred while running the tool. Please try again.";

const REJECTED = "Tool execution was not approved.";

/** Whether a tool gave this result. Where the SDK answered in its place, the guard may never have seen the call. */
export const isToolResult = (item: AgentInputItem): item is FunctionCallResultItem =>
  item.type === "function_call_result" &&
  item.status === "completed" &&
  ![CAUGHT, REJECTED].includes(unwrapped(item.output) as string);

const readingOf = (failure: () => ErrorSource | undefined): Reading<unknown> => ({
  shown: unwrapped,
  errorIn: (output) => failure() && unwrapped(output ?? ""),
  isStandIn: (output) => failure() === "thrown" && output !== CAUGHT,
});

/** The arguments as the tool's own schema gives them, or nothing if it refuses them. */
function argumentsOf(tool: AnyFunctionTool, input: string): object | undefined {
  const result = prepareFunctionToolInput(tool, input)?.result;
  if (!result) return JSON.parse(input);
  return result.success ? result.value : undefined;
}

export function guardFunctionTool(tool: AnyFunctionTool, turn: Turn): AnyFunctionTool {
  const name = getFunctionToolDisplayName(tool) ?? tool.name;
  const verdicts = new Verdicts();
  const decide = async (id: string, args: object, earlier = turn.history.firstResult) =>
    admit(await turn.caller(), { id, tool: name, args, turn: turn.name, after: following(earlier) }, turn.options);

  // A saved state shows no history. But a call that the guard paused follows its own first attempt.
  async function decideUnasked(context: RunContext, id: string, args: object) {
    const wasHeld = !turn.history.hasAskedModel && !(await tool.needsApproval(context, args, id));
    return decide(id, args, wasHeld ? id : undefined);
  }

  const needsApproval: AnyFunctionTool["needsApproval"] = async (context, input, callId = randomUUID()) => {
    const args = argumentsOf(tool, JSON.stringify(input));
    if (!args) return false;
    if (await tool.needsApproval(context, args, callId)) return true;
    const verdict = await decide(callId, args);
    const pauses = !verdict.allowed && verdict.approvalId !== undefined;
    if (!pauses) verdicts.set(callId, verdict);
    return pauses;
  };

  // A saved state can say that a call was approved, so without a permit it is judged here.
  const invoke: AnyFunctionTool["invoke"] = async (context, input, details = {}) => {
    const prepared = prepareFunctionToolInput(tool, input);
    if (prepared) setFunctionToolPreparedInput(details, prepared);
    // The tool then answers with its own complaint about the input, and does not run.
    if (prepared?.result.success === false) return tool.invoke(context, input, details);

    const callId = details.toolCall?.callId ?? randomUUID();
    const verdict =
      verdicts.take(callId) ?? (await decideUnasked(context, callId, prepared?.result.value ?? JSON.parse(input)));
    let failure: ErrorSource | undefined;
    const run = async (value: object) => {
      if (prepared) prepared.result = { success: true, value };
      const output = await noticingErrors(
        tool.name,
        () => tool.invoke(context, input, details),
        (source) => (failure = source),
      );
      // The model has been told of a time-out, and may try again. A late success would make that look safe.
      if (details.signal?.reason instanceof ToolTimeoutError) throw details.signal.reason;
      return output;
    };
    const result = verdict.allowed
      ? await perform(
          verdict,
          run,
          readingOf(() => failure),
        )
      : verdict;
    if (result.allowed) return result.output;
    if (!tool.outputSchema) return result.message;
    const stop = new ChainbrakeError("CALL_STOPPED", result.message);
    if (!tool.errorFunction) throw stop;
    return tool.errorFunction(context, stop, details);
  };

  const freeing = (guardrail: ToolInputGuardrailDefinition): ToolInputGuardrailDefinition => ({
    ...guardrail,
    async run(data) {
      const outcome = await guardrail.run(data);
      const verdict = (outcome.behavior?.type ?? "allow") === "allow" ? undefined : verdicts.take(data.toolCall.callId);
      if (verdict?.allowed) await abandon(verdict);
      return outcome;
    },
  });

  return { ...tool, needsApproval, invoke, inputGuardrails: tool.inputGuardrails?.map(freeing) };
}
