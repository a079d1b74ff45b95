/** LangChain's `createAgent`, and a LangGraph `ToolNode`. */
import { AIMessage, type BaseMessage, type ToolCall, ToolMessage } from "@langchain/core/messages";
import { Runnable, type RunnableConfig } from "@langchain/core/runnables";
import { type StructuredToolInterface, ToolInputParsingException } from "@langchain/core/tools";
import { type Command, isGraphBubbleUp } from "@langchain/langgraph";
import { type AgentMiddleware, createMiddleware, ToolInvocationError } from "langchain";
import { ChainbrakeError } from "../errors.ts";
import { isFields } from "../facts/fields.ts";
import type { CallOptions, Task } from "../guard/types.ts";
import { askToGoOn, type Configurable, canPause, isAnswerWaiting } from "./langchain/pauses.ts";
import { abandon, admit, cannotGuard, perform, type Reading } from "./shared/calls.ts";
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
  messages?: BaseMessage[];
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

async function guardCall(source: TaskSource, options: CallOptions, proposal: Proposal): Promise<ToolOutput> {
  const { call, invocation, messages, run } = proposal;
  const graph: Configurable = invocation.configurable ?? {};
  const caller = await callerIn(typeof source === "function" ? await source(invocation) : source);
  const turn = messages?.findLast(AIMessage.isInstance)?.tool_calls?.[0]?.id;
  const resumes = isAnswerWaiting(graph);
  // A resumed node runs from the top, so this is also where an approval given meanwhile is used.
  const verdict = await admit(caller, { id: call.id, tool: call.name, args: call.args, turn }, options, resumes);
  if (!verdict.allowed) {
    const pauses = resumes || (verdict.approvalId !== undefined && canPause(graph));
    const declined = pauses ? askToGoOn(call, verdict.message, verdict.approvalId) : undefined;
    return errorMessage(call, verdict.approvalId && declined ? declined : verdict.message);
  }

  // If the call was admitted before, the tool paused itself, and the answer is for the tool.
  const declined = resumes && !verdict.permit.answer.repeat && askToGoOn(call, "");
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
  return createMiddleware({
    name: "chainbrake",
    wrapModelCall(request, handler) {
      const hosted = request.tools.find((tool) => !Runnable.isRunnable(tool)) as
        | { name?: string; type?: string }
        | undefined;
      if (hosted) throw cannotGuard(hosted.name ?? hosted.type ?? Object.keys(hosted).join(), "the provider runs it");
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
        return await guardCall(task, callOptions, { call, invocation: runtime, messages: state.messages, run });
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
  const guarded = tools.map((tool) => {
    async function invoke(call: ToolCall, config: RunnableConfig & { state?: { messages?: BaseMessage[] } } = {}) {
      if (call?.type !== "tool_call" || !call.id) {
        throw new ChainbrakeError("INVALID_USAGE", `Invoke the guarded tool ${tool.name} with a model's tool call.`);
      }
      return guardCall(task, callOptions, {
        call: { ...call, name: tool.name },
        invocation: config,
        messages: config.state?.messages,
        run: (judged) => tool.invoke(judged, config),
      });
    }
    return Object.assign(Object.create(tool), { invoke, call: invoke });
  });
  return guarded as [...Tools];
}
