/** LangChain's `createAgent`, and a LangGraph `ToolNode`. */
import { type ToolCall, ToolMessage } from "@langchain/core/messages";
import { Runnable, type RunnableConfig } from "@langchain/core/runnables";
import { type StructuredToolInterface, ToolInputParsingException } from "@langchain/core/tools";
import { type Command, isGraphBubbleUp } from "@langchain/langgraph";
import { type AgentMiddleware, createMiddleware, ToolInvocationError } from "langchain";
import { ChainbrakeError } from "../errors.ts";
import { isFields } from "../facts/fields.ts";
import { snapshot } from "../guard/snapshot.ts";
import type { Answer, CallOptions, Task } from "../guard/types.ts";
import { firstResultIn, proposedIn } from "./langchain/history.ts";
import { type Attempts, invokedBy, parsedBy, pinned } from "./langchain/judged-tool.ts";
import { askToGoOn, type Configurable, canPause, isAnswerWaiting, isResumed } from "./langchain/pauses.ts";
import {
  abandon,
  admit,
  cannotGuard,
  checkTask,
  following,
  guardedTwice,
  mayRepeat,
  perform,
  type Reading,
} from "./shared/calls.ts";
import { unwrapped } from "./shared/content.ts";
import { callerIn } from "./shared/sub-agents.ts";

export type { ApprovalInterrupt } from "./langchain/pauses.ts";

/** What a run was invoked with. */
export interface Invocation extends Pick<RunnableConfig, "configurable"> {
  context?: unknown;
}

/** A task, or for a graph that is built once, the way to find each run's task. */
export type TaskSource = Task | ((invocation: Invocation) => Task | Promise<Task>);

type ToolOutput = ToolMessage | Command;

interface Proposal {
  call: ToolCall;
  tool?: object;
  invocation: Invocation;
  state: unknown;
  /** The names of the guarded tools, where they are known. */
  tools: ReadonlySet<string>;
  run(call: ToolCall, answer: Answer): ToolOutput | Promise<ToolOutput>;
  /** The error that the tool threw, if something has made an output of it. */
  caught?(): unknown;
}

function messageOf(output: ToolOutput): ToolMessage | undefined {
  if (ToolMessage.isInstance(output)) return output;
  const messages: unknown = isFields(output.update) && output.update.messages;
  return Array.isArray(messages) && messages.length === 1 && ToolMessage.isInstance(messages[0])
    ? messages[0]
    : undefined;
}

const readingOf = ({ caught }: Proposal): Reading<ToolOutput> => ({
  shown: (output) => unwrapped(messageOf(output)?.content ?? (output as Command).update),
  errorIn: (output) => caught?.() ?? (messageOf(output)?.status === "error" ? messageOf(output)?.content : undefined),
  isStandIn: (output) => messageOf(output)?.status !== "error",
  isPause: isGraphBubbleUp,
});

const errorMessage = ({ id = "", name }: ToolCall, content: string): ToolMessage =>
  new ToolMessage({ tool_call_id: id, name, content, status: "error" });

const isBadInput = (error: unknown): boolean =>
  error instanceof ToolInputParsingException || ToolInvocationError.isInstance(error);

const withBadInput = (options?: CallOptions): CallOptions => ({
  ...options,
  hadNoEffect: (error, tool) => isBadInput(error) || options?.hadNoEffect?.(error, tool) === true,
});

const guardedTools = new WeakSet<object>();

function checkTools(tools: readonly object[]): void {
  const guarded: { name?: string } | undefined = tools.find((tool) => guardedTools.has(tool));
  if (guarded) throw guardedTwice(guarded.name as string);
  const hosted: { name?: string; type?: string } | undefined = tools.find((tool) => !Runnable.isRunnable(tool));
  if (hosted) throw cannotGuard(hosted.name ?? hosted.type ?? Object.keys(hosted).join(), "the provider runs it");
}

async function guardCall(source: TaskSource, options: CallOptions, proposal: Proposal): Promise<ToolOutput> {
  const { tool, invocation, state, tools, run } = proposal;
  const given = snapshot(proposal.call.args);
  const call = { ...proposal.call, args: await parsedBy(tool, given) };
  const graph: Configurable = invocation.configurable ?? {};
  const caller = await callerIn(typeof source === "function" ? await source(invocation) : source);
  const after = following(firstResultIn(state, tools));
  const request = { id: call.id, tool: call.name, args: call.args, turn: proposedIn(state)[0]?.id, after };
  const mayPause = canPause(graph);
  const wasAsked = mayPause && isAnswerWaiting(graph);
  // A resumed node runs from the top, so this is also where an approval given meanwhile is used.
  const verdict = await admit(caller, request, options, isResumed(graph));
  if (!verdict.allowed) {
    const { message, approvalId } = verdict;
    const declined = wasAsked || (approvalId && mayPause) ? askToGoOn(call, message, approvalId) : undefined;
    return errorMessage(call, (approvalId && declined) || message);
  }

  // If the call was admitted before, the tool paused itself, and the answer is for the tool.
  const declined = wasAsked && !verdict.permit.answer.repeat && askToGoOn(call, "");
  if (declined) {
    await abandon(verdict);
    return errorMessage(call, declined);
  }
  const result = await perform(
    verdict,
    () => run({ ...call, args: given }, verdict.permit.answer),
    readingOf(proposal),
  );
  return result.allowed ? result.output : errorMessage(call, result.message);
}

/**
 * Guards every tool of an agent. List it last, so that it judges what other middleware has edited.
 *
 * @example
 * createAgent({ model, tools, checkpointer, middleware: [guardMiddleware(task)] });
 */
export function guardMiddleware(task: TaskSource, options?: CallOptions): AgentMiddleware {
  if (typeof task !== "function") checkTask(task);
  const callOptions = withBadInput(options);
  const tools = new Set<string>();
  return createMiddleware({
    name: "chainbrake",
    wrapModelCall(request, handler) {
      checkTools(request.tools);
      for (const { name } of request.tools) tools.add(name as string);
      return handler(request);
    },
    async wrapToolCall(request, handler) {
      const { toolCall: call, tool, runtime, state } = request;
      let toolError: unknown;
      const attempts: Attempts = { count: 0 };
      const run: Proposal["run"] = async (toolCall, answer) => {
        const judged = tool && pinned(tool, snapshot(toolCall.args), mayRepeat(answer), attempts);
        try {
          return await handler({ ...request, toolCall, tool: judged });
        } catch (error) {
          toolError = error;
          throw error;
        }
      };
      const caught = () => attempts.error;
      try {
        return await guardCall(task, callOptions, { call, tool, invocation: runtime, state, tools, run, caught });
      } catch (error) {
        // An agent shows a tool's error to the model, but one that passes through middleware would end the run.
        if (error !== toolError || isGraphBubbleUp(error) || runtime.signal?.aborted) throw error;
        return errorMessage(call, String(error));
      }
    },
  });
}

/**
 * Guards tools for a graph of your own.
 *
 * @example
 * new ToolNode(guardTools(task, [readTicket, sendEmail]));
 */
export function guardTools<const Tools extends readonly StructuredToolInterface[]>(
  task: TaskSource,
  tools: Tools,
  options?: CallOptions,
): [...Tools] {
  if (typeof task !== "function") checkTask(task);
  const callOptions = withBadInput(options);
  checkTools(tools);
  const names = new Set(tools.map(({ name }) => name));
  const guarded = tools.map((tool) => {
    async function invoke(call: ToolCall, config: RunnableConfig & { state?: unknown } = {}) {
      if (call?.type !== "tool_call" || !call.id) {
        throw new ChainbrakeError("INVALID_USAGE", `Invoke the guarded tool ${tool.name} with a model's tool call.`);
      }
      return guardCall(task, callOptions, {
        call: { ...call, name: tool.name },
        tool,
        invocation: config,
        state: config.state,
        tools: names,
        run: (judged) => tool.invoke(judged, config),
      });
    }
    return invokedBy(tool, invoke);
  });
  for (const tool of guarded) guardedTools.add(tool);
  return guarded as [...Tools];
}
