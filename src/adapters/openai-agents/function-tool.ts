/** Guards one function tool of the OpenAI Agents SDK, which is also what an MCP server's tools become. */
import { randomUUID } from "node:crypto";
import type { FunctionTool, ToolInputGuardrailDefinition } from "@openai/agents-core";
import { getFunctionToolDisplayName } from "@openai/agents-core/utils";
import { prepareFunctionToolInput, setFunctionToolPreparedInput } from "@openai/agents-core/utils/internal";
import { ChainbrakeError } from "../../errors.ts";
import type { CallOptions } from "../../guard/types.ts";
import { abandon, admit, perform, type Reading, Reservations } from "../shared/calls.ts";
import { unwrapped } from "../shared/content.ts";
import type { Caller } from "../shared/sub-agents.ts";

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own list of tools has this type.
export type AnyFunctionTool = FunctionTool<any, any, unknown>;

/** The calls of one response. */
export interface Turn {
  name: string;
  caller(): Promise<Caller>;
  options?: CallOptions;
}

/** The SDK catches what a tool throws, and by default returns this in its place. */
const CAUGHT = "An error occurred while running the tool. Please try again.";

const READING: Reading<unknown> = {
  shown: unwrapped,
  errorIn: (output) => (output === CAUGHT ? output : undefined),
};

/** The arguments as the tool's own schema gives them, or nothing if it refuses them. */
function argumentsOf(tool: AnyFunctionTool, input: string): object | undefined {
  const result = prepareFunctionToolInput(tool, input)?.result;
  if (!result) return JSON.parse(input);
  return result.success ? result.value : undefined;
}

export function guardFunctionTool(tool: AnyFunctionTool, turn: Turn): AnyFunctionTool {
  const name = getFunctionToolDisplayName(tool) ?? tool.name;
  const reservations = new Reservations();
  const decide = async (id: string, args: object) =>
    admit(await turn.caller(), { id, tool: name, args, turn: turn.name }, turn.options);

  const needsApproval: AnyFunctionTool["needsApproval"] = async (context, input, callId = randomUUID()) => {
    const args = argumentsOf(tool, JSON.stringify(input));
    if (!args) return false;
    if (await tool.needsApproval(context, args, callId)) return true;
    const verdict = await decide(callId, args);
    reservations.keep(callId, verdict);
    return !verdict.allowed && verdict.approvalId !== undefined;
  };

  // A saved state can say that a call was approved, so without a permit it is judged here.
  const invoke: AnyFunctionTool["invoke"] = async (context, input, details = {}) => {
    const prepared = prepareFunctionToolInput(tool, input);
    if (prepared) setFunctionToolPreparedInput(details, prepared);
    // The tool then answers with its own complaint about the input, and does not run.
    if (prepared?.result.success === false) return tool.invoke(context, input, details);

    const callId = details.toolCall?.callId ?? randomUUID();
    const verdict = reservations.take(callId) ?? (await decide(callId, prepared?.result.value ?? JSON.parse(input)));
    const run = (value: object) => {
      if (prepared) prepared.result = { success: true, value };
      return tool.invoke(context, input, details);
    };
    const result = verdict.allowed ? await perform(verdict, run, READING) : verdict;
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
      const admitted = (outcome.behavior?.type ?? "allow") !== "allow" && reservations.take(data.toolCall.callId);
      if (admitted) await abandon(admitted);
      return outcome;
    },
  });

  // Descriptors, since a tool's namespace is kept in properties that a spread would drop.
  const copy: AnyFunctionTool = Object.create(Object.getPrototypeOf(tool), Object.getOwnPropertyDescriptors(tool));
  return Object.assign(copy, { needsApproval, invoke, inputGuardrails: tool.inputGuardrails?.map(freeing) });
}
