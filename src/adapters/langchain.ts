/** LangChain's `createAgent`, and a LangGraph `ToolNode`. */
import { type ToolCall, ToolMessage } from "@langchain/core/messages";
import { Runnable, type RunnableConfig } from "@langchain/core/runnables";
import { type StructuredToolInterface, ToolInputParsingException } from "@langchain/core/tools";
import { type Command, isGraphBubbleUp } from "@langchain/langgraph";
import { type AgentMiddleware, createMiddleware, ToolInvocationError } from "langchain";
import { ChainbrakeError } from "../errors.ts";
import { isFields } from "../facts/fields.ts";
import type { CallOptions, Task } from "../guard/types.ts";
import { firstResultIn, proposedIn } from "./langchain/history.ts";
import { askToGoOn, type Configurable, canPause, isAnswerWaiting, isResumed } from "./langchain/pauses.ts";
import { abandon, admit, cannotGuard, following, perform, type Reading } from "./shared/calls.ts";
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
  invocation: Invocation;
  state: unknown;
  /** The names of the guarded tools, where they are known. */
  tools: ReadonlySet<string>;
  run(call: ToolCall): ToolOutput | Promise<ToolOutput>;
}

function messageOf(output: ToolOutput): ToolMessage | undefined {
  if (ToolMessage.isInstance(output)) return output;
  const messages: unknown = isFields(output.update) && output.update.messages;
  return Array.isArray(messages) && messages.length === 1 && ToolMessage.isInstance(messages[0])
    ? messages[0]
    : undefined;
}

const READING: Reading<ToolOutput> = {
  shown: (output) => unwrapped(messageOf(output)?.content ?? (output as Command).update),
  errorIn: (output) => (messageOf(output)?.status === "error" ? messageOf(output)?.content : undefined),
  isPause: isGraphBubbleUp,
};

const errorMessage = ({ id = "", name }: ToolCall, content: string): ToolMessage =>
  new ToolMessage({ tool_call_id: id, name, content, status: "error" });

const isBadInput = (error: unknown): boolean =>
  error instanceof ToolInputParsingException || ToolInvocationError.isInstance(error);

const withBadInput = (options?: CallOptions): CallOptions => ({
  ...options,
  hadNoEffect: (error, tool) => isBadInput(error) || options?.hadNoEffect?.(error, tool) === true,
});

function refuseHosted(tools: readonly object[]): void {
  const hosted: { name?: string; type?: string } | undefined = tools.find((tool) => !Runnable.isRunnable(tool));
  if (hosted) throw cannotGuard(hosted.name ?? hosted.type ?? Object.keys(hosted).join(), "the provider runs it");
}

async function guardCall(source: TaskSource, options: CallOptions, proposal: Proposal): Promise<ToolOutput> {
  const { call, invocation, state, tools, run } = proposal;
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
  const result = await perform(verdict, (args) => run({ ...call, args }), READING);
  return result.allowed ? result.output : errorMessage(call, result.message);
}

/**
 * Guards every tool of an agent. List it last, so that it judges what other middleware has edited.
 *
 * @example
 * createAgent({ model, tools, checkpointer, middleware: [guardMiddleware(task)] });
 */
export function guardMiddleware(task: TaskSource, options?: CallOptions): AgentMiddleware {
  const callOptions = withBadInput(options);
  const tools = new Set<string>();
  return createMiddleware({
    name: "chainbrake",
    wrapModelCall(request, handler) {
      refuseHosted(request.tools);
      for (const { name } of request.tools) tools.add(name as string);
      return handler(request);
    },
    async wrapToolCall(request, handler) {
      const { toolCall: call, runtime, state } = request;
      let toolError: unknown;
      const run = async (toolCall: ToolCall): Promise<ToolOutput> => {
        try {
          return await handler({ ...request, toolCall });
        } catch (error) {
          toolError = error;
          throw error;
        }
      };
      try {
        return await guardCall(task, callOptions, { call, invocation: runtime, state, tools, run });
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
  const callOptions = withBadInput(options);
  refuseHosted(tools);
  const names = new Set(tools.map(({ name }) => name));
  const guarded = tools.map((tool) => {
    async function invoke(call: ToolCall, config: RunnableConfig & { state?: unknown } = {}) {
      if (call?.type !== "tool_call" || !call.id) {
        throw new ChainbrakeError("INVALID_USAGE", `Invoke the guarded tool ${tool.name} with a model's tool call.`);
      }
      return guardCall(task, callOptions, {
        call: { ...call, name: tool.name },
        invocation: config,
        state: config.state,
        tools: names,
        run: (judged) => tool.invoke(judged, config),
      });
    }
    return Object.assign(Object.create(tool), { invoke, call: invoke });
  });
  return guarded as [...Tools];
}
