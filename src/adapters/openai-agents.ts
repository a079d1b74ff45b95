/** The OpenAI Agents SDK: an agent with its tools, MCP servers, handoffs and sub-agents. */
import { randomUUID } from "node:crypto";
import { type Agent, type AgentInputItem, getHandoff, type Handoff, type Tool } from "@openai/agents-core";
import { ChainbrakeError } from "../errors.ts";
import type { CallOptions, Task } from "../guard/types.ts";
import { reportingErrors } from "./openai-agents/caught-errors.ts";
import {
  type AnyFunctionTool,
  guardFunctionTool,
  type History,
  isToolResult,
  type Turn,
} from "./openai-agents/function-tool.ts";
import { SEAL, seal } from "./openai-agents/seal.ts";
import { cannotGuard, checkTask } from "./shared/calls.ts";
import { type Caller, callerIn, enclose } from "./shared/sub-agents.ts";

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own bound for an agent of any context and output.
type AnyAgent = Agent<any, any>;

/** An agent and all that it can hand off to. */
interface Team {
  task: Task;
  options?: CallOptions;
  first: AnyAgent;
  copies: Map<AnyAgent, AnyAgent>;
  history: History;
  /** Names of its handoffs and sub-agents, which are recorded as delegations and not as calls. */
  delegations: Set<string>;
}

const originals = new WeakMap<AnyAgent, AnyAgent>();
/** The tools made by `asTool` of a guarded agent, by their `invoke`, with the task of that agent. */
const subAgentTasks = new WeakMap<object, Task>();

const originalOf = (agent: AnyAgent): AnyAgent => originals.get(agent) ?? agent;

function checked(tool: Tool, task: Task): AnyFunctionTool {
  if (tool.type !== "function") {
    throw cannotGuard(tool.name, tool.type === "hosted_tool" ? "the provider runs it" : "it is not a function tool");
  }
  const subAgentTask = subAgentTasks.get(tool.invoke);
  // Of function tools, only those from `asTool` have `on`.
  if ("on" in tool && subAgentTask?.id !== task.id) {
    const remedy = "Make it with guardAgent(task, agent).asTool(...), for the same task.";
    throw new ChainbrakeError("INVALID_USAGE", `The tool ${tool.name} runs an agent that is not guarded. ${remedy}`);
  }
  return tool;
}

function guardTool(tool: AnyFunctionTool, turn: Turn): AnyFunctionTool {
  if (!subAgentTasks.has(tool.invoke)) return guardFunctionTool(tool, turn);
  const invoke: AnyFunctionTool["invoke"] = async (context, input, details) =>
    enclose(await turn.caller(), details?.toolCall?.callId ?? randomUUID(), () => tool.invoke(context, input, details));
  return { ...tool, invoke };
}

/**
 * Each agent after the first has a run under the first one's, which learns all that they read. Delegating again
 * brings a run up to date with what the others have read since.
 */
async function callerFor({ task, first }: Team, agent: AnyAgent, by: "model" | "code"): Promise<Caller> {
  const caller = await callerIn(task);
  if (agent === first) return caller;
  return { task, run: await caller.run.delegate({ run: `${caller.run.run}/${agent.name}`, by }) };
}

function guardHandoff(team: Team, handoff: Handoff): Handoff {
  // A handoff passes on the conversation. Only its input, if it takes one, is a model's instruction.
  const by = Object.keys(handoff.inputJsonSchema.properties).length > 0 ? "model" : "code";
  team.delegations.add(handoff.toolName);
  return handoff.clone({
    agent: guardMember(team, originalOf(handoff.agent)),
    agentName: handoff.agentName,
    async onInvokeHandoff(context, input) {
      const next = originalOf(await handoff.onInvokeHandoff(context, input));
      await callerFor(team, next, by);
      return guardMember(team, next);
    },
  });
}

function guardMember(team: Team, agent: AnyAgent): AnyAgent {
  const known = team.copies.get(agent);
  if (known) return known;
  const { task, options, history, delegations } = team;
  for (const tool of agent.tools) if (subAgentTasks.has(checked(tool, task).invoke)) delegations.add(tool.name);

  // Unlike `clone`, this keeps the agent's class and its listeners.
  const copy: AnyAgent = Object.assign(Object.create(Object.getPrototypeOf(agent)), agent);
  team.copies.set(agent, copy);
  originals.set(copy, agent);
  const targets = agent.handoffs.filter((target) => target !== SEAL);
  copy.handoffs = [...targets.map((target) => guardHandoff(team, getHandoff(target))), SEAL];
  copy.mcpServers = agent.mcpServers.map(reportingErrors);
  copy.clone = (config) => guardAgent(task, agent.clone(config), options);
  copy.asTool = ((config: Parameters<AnyAgent["asTool"]>[0]) => {
    const tool = agent.asTool.call(copy, config);
    subAgentTasks.set(tool.invoke, task);
    return tool;
  }) as AnyAgent["asTool"];
  copy.emit = (type, ...parameters) => {
    const input = (type === "agent_start" && (parameters[2] as AgentInputItem[] | undefined)) || [];
    history.firstResult ??= input.filter(isToolResult).find(({ name }) => !delegations.has(name))?.callId;
    return agent.emit(type, ...parameters);
  };
  copy.getSystemPrompt = (context) => {
    history.hasAskedModel = true;
    return agent.getSystemPrompt.call(copy, context);
  };
  // The runner asks for the tools before each turn.
  copy.getAllTools = async (...parameters) => {
    seal(parameters[0]);
    let caller: Promise<Caller> | undefined;
    const turn: Turn = {
      name: randomUUID(),
      caller: () => (caller ??= callerFor(team, agent, "code")),
      options,
      history,
    };
    const tools = await agent.getAllTools.apply(copy, parameters);
    return tools.map((tool) => guardTool(checked(tool, task), turn));
  };
  return copy;
}

/**
 * Returns a guarded copy of an agent, and of each agent that it hands off to. The originals stay as they are.
 *
 * @example
 * await run(guardAgent(task, support), prompt);
 */
export function guardAgent<A extends AnyAgent>(task: Task, agent: A, options?: CallOptions): A {
  checkTask(task);
  const first = originalOf(agent);
  return guardMember({ task, options, first, copies: new Map(), history: {}, delegations: new Set() }, first) as A;
}
