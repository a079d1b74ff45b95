/** The Vercel AI SDK: `generateText`, `streamText` and `ToolLoopAgent`. */
import { isGeneratorFunction } from "node:util/types";
import type { Tool, ToolApprovalStatus, ToolSet } from "ai";
import { ChainbrakeError } from "../errors.ts";
import { isFields } from "../facts/fields.ts";
import type { CallOptions, Task } from "../guard/types.ts";
import { type Locate, locator } from "./ai-sdk/history.ts";
import { type Approvals, type Approver, ownStatus } from "./ai-sdk/own-rules.ts";
import {
  admit,
  cannotGuard,
  checkTask,
  guardedTwice,
  mayBeWithheld,
  perform,
  type Reading,
  Verdicts,
} from "./shared/calls.ts";
import { unwrapped } from "./shared/content.ts";
import { callerIn } from "./shared/sub-agents.ts";

type Execute = NonNullable<Tool["execute"]>;

export interface GuardToolsOptions<Tools extends ToolSet> extends CallOptions {
  /** Your own approval rules. They are asked first. */
  toolApproval?: Approvals<Tools>;
  /** Tools that are neither judged nor recorded, such as one with which the browser asks its user a question. */
  except?: readonly (keyof Tools)[];
}

/** Marks the SDK's own `toolSearch()`, which only lists the other tools. */
const TOOL_SEARCH = Symbol.for("vercel.ai.toolSearch");
/** Each tool carries its approver, so that a tool without one is known to have been added behind the guard's back. */
const APPROVER = Symbol("chainbrake");

type Known = Tool & { [APPROVER]?: Approver };

const isMcpResult = (output: unknown): output is { content: unknown[]; isError?: boolean } =>
  isFields(output) && Array.isArray(output.content) && typeof output.isError === "boolean";

const READING: Reading<unknown> = {
  shown: (output) => (isMcpResult(output) && !("structuredContent" in output) ? unwrapped(output.content) : output),
  errorIn: (output) => (isMcpResult(output) && output.isError ? output : undefined),
};

/** A tool that streams gives the model its last part. */
async function finalOutput(output: unknown, onPart?: (part: unknown) => void): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(output))) return output;
  let last: unknown;
  for await (last of output as AsyncIterable<unknown>) onPart?.(last);
  return last;
}

function guardTool(task: Task, name: string, tool: Tool, locate: Locate, options: GuardToolsOptions<ToolSet>): Known {
  const execute = tool.execute as Execute | undefined;
  if (tool.isProviderExecuted) throw cannotGuard(name, "the provider runs it");
  if (!execute) throw cannotGuard(name, "it has no execute function", ', or list it in "except"');
  const verdicts = new Verdicts();
  const decide = async (args: object, call: Parameters<Locate>[0]) =>
    admit(await callerIn(task), { id: call.toolCallId, tool: name, args, ...locate(call) }, options);

  const approver: Approver = async (question) => {
    const { input, toolCallId } = question.toolCall;
    const status: ToolApprovalStatus = await ownStatus(tool, options.toolApproval, question);
    const type = typeof status === "object" ? status.type : status;
    if (type === "denied" || type === "user-approval") return status;
    const verdict = await decide(input as object, { toolCallId, messages: question.messages });
    if (!verdict.allowed) return { type: verdict.approvalId ? "user-approval" : "denied", reason: verdict.message };
    verdicts.set(toolCallId, verdict);
    return status;
  };

  // The SDK runs any call that the client's messages say was approved, so without a permit it is judged here.
  const run = async (input: object, call: Parameters<Execute>[1], onPart?: (part: unknown) => void) => {
    const verdict = verdicts.take(call.toolCallId) ?? (await decide(input, call));
    // A client must not be streamed what a gate may yet withhold.
    const shows = verdict.allowed && !mayBeWithheld(verdict.permit.answer) ? onPart : undefined;
    const result = verdict.allowed
      ? await perform(verdict, (args) => finalOutput(execute.call(tool, args, call), shows), READING)
      : verdict;
    if (!result.allowed) throw new ChainbrakeError("CALL_STOPPED", result.message);
    if (!shows) onPart?.(result.output);
    return result.output;
  };
  const stream: Execute = (input, call) =>
    new ReadableStream({
      start: (parts) => run(input, call, (part) => parts.enqueue(part)).then(() => parts.close()),
    });
  return { ...tool, execute: isGeneratorFunction(execute) ? stream : run, [APPROVER]: approver } as Known;
}

const toolApproval: Approver = (question) => {
  const tools: Record<string, Known> = question.tools ?? {};
  const stray = Object.keys(tools).find((name) => !tools[name]?.[APPROVER]);
  if (stray === undefined) return tools[question.toolCall.toolName]?.[APPROVER]?.(question);
  throw new ChainbrakeError("INVALID_USAGE", `The tool ${stray} is not guarded. Give every tool to guardTools.`);
};

/**
 * Guards a set of tools, each under its key. Spread the result into the SDK's settings.
 *
 * @example
 * await generateText({ model, prompt, ...guardTools(task, { readTicket, sendEmail }) });
 */
export function guardTools<Tools extends ToolSet>(
  task: Task,
  tools: Tools,
  options: GuardToolsOptions<NoInfer<Tools>> = {},
): { tools: Tools; toolApproval: Approver<Tools> } {
  checkTask(task);
  const common = options as unknown as GuardToolsOptions<ToolSet>;
  const except = new Set(common.except);
  const isJudged = (name: string): boolean => !except.has(name) && !(TOOL_SEARCH in (tools[name] ?? {}));
  const locate = locator(isJudged);
  const guarded = Object.entries(tools as Record<string, Known>).map(([name, tool]) => {
    if (APPROVER in tool) throw guardedTwice(name);
    if (isJudged(name)) return [name, guardTool(task, name, tool, locate, common)];
    const approver: Approver = (question) => ownStatus(tool, common.toolApproval, question);
    return [name, { ...tool, [APPROVER]: approver }];
  });
  return { tools: Object.fromEntries(guarded), toolApproval: toolApproval as unknown as Approver<Tools> };
}
