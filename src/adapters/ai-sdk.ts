/** The Vercel AI SDK: `generateText`, `streamText` and `ToolLoopAgent`. */
import { isGeneratorFunction } from "node:util/types";
import type { Tool, ToolApprovalConfiguration, ToolApprovalStatus, ToolSet } from "ai";
import { ChainbrakeError } from "../errors.ts";
import { isFields } from "../facts/fields.ts";
import type { CallOptions, Task } from "../guard/types.ts";
import { type Locate, locator } from "./ai-sdk/history.ts";
import { admit, cannotGuard, perform, type Reading, Verdicts } from "./shared/calls.ts";
import { unwrapped } from "./shared/content.ts";
import { callerIn } from "./shared/sub-agents.ts";

type Approvals<Tools extends ToolSet> = Exclude<ToolApprovalConfiguration<Tools, unknown>, (options: never) => unknown>;
type Approver = Extract<Approvals<Record<string, Tool>>[string], (...parameters: never[]) => unknown>;
type Execute = NonNullable<Tool["execute"]>;

export interface GuardToolsOptions<Tools extends ToolSet> extends CallOptions {
  /** Your own approval rules, by tool. They are asked first. */
  toolApproval?: Approvals<Tools>;
}

/** Marks the SDK's own `toolSearch()`, which only lists the other tools. */
const TOOL_SEARCH = Symbol.for("vercel.ai.toolSearch");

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

/** What the SDK would have answered without the guard. */
async function ownStatus(
  tool: Tool,
  own: ToolApprovalStatus | Approver,
  ...[input, call]: Parameters<Approver>
): Promise<ToolApprovalStatus> {
  if (own !== undefined) return typeof own === "function" ? own(input, call) : own;
  const { needsApproval } = tool;
  const asks =
    typeof needsApproval === "function"
      ? await needsApproval(input, { ...call, context: call.toolContext })
      : needsApproval;
  return asks ? "user-approval" : undefined;
}

function guardTool(
  task: Task,
  name: string,
  tool: Tool,
  locate: Locate,
  options: GuardToolsOptions<ToolSet>,
): [Tool, Approver] {
  const execute = tool.execute as Execute | undefined;
  if (tool.isProviderExecuted) throw cannotGuard(name, "the provider runs it");
  if (!execute) throw cannotGuard(name, "it has no execute function");
  const verdicts = new Verdicts();
  const own = Object.hasOwn(options.toolApproval ?? {}, name) ? options.toolApproval?.[name] : undefined;
  const decide = async (args: object, call: Parameters<Locate>[0]) =>
    admit(await callerIn(task), { id: call.toolCallId, tool: name, args, ...locate(call) }, options);

  const approver: Approver = async (input, call) => {
    const status = await ownStatus(tool, own as ToolApprovalStatus | Approver, input, call);
    const type = typeof status === "object" ? status.type : status;
    if (type === "denied" || type === "user-approval") return status;
    const verdict = await decide(input, call);
    if (!verdict.allowed) return { type: verdict.approvalId ? "user-approval" : "denied", reason: verdict.message };
    verdicts.set(call.toolCallId, verdict);
    return status;
  };

  // The SDK runs any call that the client's messages say was approved, so without a permit it is judged here.
  const run = async (input: object, call: Parameters<Execute>[1], onPart?: (part: unknown) => void) => {
    const verdict = verdicts.take(call.toolCallId) ?? (await decide(input, call));
    const result = verdict.allowed
      ? await perform(verdict, (args) => finalOutput(execute.call(tool, args, call), onPart), READING)
      : verdict;
    if (!result.allowed) throw new ChainbrakeError("CALL_STOPPED", result.message);
    return result.output;
  };
  const stream: Execute = (input, call) =>
    new ReadableStream({
      start: (parts) => run(input, call, (part) => parts.enqueue(part)).then(() => parts.close()),
    });
  return [{ ...tool, execute: isGeneratorFunction(execute) ? stream : run } as Tool, approver];
}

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
): { tools: Tools; toolApproval: Approvals<Tools> } {
  if (typeof options.toolApproval === "function") {
    throw new ChainbrakeError("INVALID_USAGE", "Give toolApproval as an object, with an entry for each tool.");
  }
  const guarded: ToolSet = { ...tools };
  const toolApproval: Record<string, unknown> = { ...options.toolApproval };
  const isJudged = (name: string): boolean => !(TOOL_SEARCH in (tools[name] ?? {}));
  const locate = locator(isJudged);
  for (const [name, tool] of Object.entries(tools).filter(([name]) => isJudged(name))) {
    [guarded[name], toolApproval[name]] = guardTool(
      task,
      name,
      tool as Tool,
      locate,
      options as GuardToolsOptions<ToolSet>,
    );
  }
  return { tools: guarded as Tools, toolApproval: toolApproval as Approvals<Tools> };
}
