/** What each adapter adds to the library's own call. A framework's work without the guard is taken off. */
import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { Agent, tool as openAiTool, RunContext, setTracingDisabled } from "@openai/agents-core";
import { tool as aiTool } from "ai";
import { z } from "zod";
import { guardTools } from "../dist/ai-sdk.js";
import { guardOptions } from "../dist/claude-agent-sdk.js";
import { createGuard } from "../dist/index.js";
import { guardMiddleware } from "../dist/langchain.js";
import { guardAgent } from "../dist/openai-agents.js";
import { report } from "./support/report.ts";

const ROUNDS = 2001;
const CALLS_PER_ROUND = 5;
const LONG_HISTORY = 1000;

setTracingDisabled(true);
const PAY = { effect: "pay", amounts: ["amount"] };
const guard = createGuard({ policy: { version: 1, tools: { pay: PAY, "app/pay": PAY } } });
const schema = z.object({ invoice: z.string(), amount: z.number() });

let paid = 0;
function pay(): string {
  paid++;
  return "paid";
}

/** Makes one call, by the steps that the framework takes for it. */
type Call = (id: string, args: z.infer<typeof schema>) => Promise<unknown>;

/** A task with one result on record, which its conversation shows. */
async function started() {
  const task = await guard.startTask();
  await task.call({ id: "first", tool: "pay", args: { amount: 1 } }, () => "paid");
  return task;
}

async function library(): Promise<Call> {
  const task = await started();
  return (id, args) => task.call({ id, tool: "pay", args }, pay);
}

async function aiSdk(length: number): Promise<Call> {
  const { tools, toolApproval } = guardTools(await started(), { pay: aiTool({ inputSchema: schema, execute: pay }) });
  const result = { type: "tool-result", toolCallId: "first", toolName: "pay", output: { type: "text", value: "paid" } };
  const history = Array(length).fill({ role: "tool", content: [result] });
  return async (toolCallId, args) => {
    const call = { toolCallId, messages: [...history] };
    await toolApproval({ tools, messages: call.messages, toolCall: { toolName: "pay", toolCallId, input: args } });
    return tools.pay.execute(args, call);
  };
}

async function openAiAgents(isGuarded: boolean, count = 1): Promise<Call> {
  const tools = Array.from({ length: count }, (_, index) =>
    openAiTool({ name: `pay${index || ""}`, description: "", parameters: schema, execute: pay }),
  );
  const plain = new Agent({ name: "Billing", tools });
  const agent = isGuarded ? guardAgent(await started(), plain) : plain;
  const context = new RunContext();
  return async (callId, args) => {
    const [tool] = await agent.getAllTools(context);
    await tool.needsApproval(context, args, callId);
    return tool.invoke(context, JSON.stringify(args), { toolCall: { callId } });
  };
}

async function langChain(length: number): Promise<Call> {
  const { wrapToolCall } = guardMiddleware(await started());
  const result = new ToolMessage({ tool_call_id: "first", name: "pay", content: "paid" });
  const state = { messages: [...Array(length).fill(result), new AIMessage("")] };
  const runtime = { configurable: {} };
  const tool = { name: "pay", schema, invoke: async () => pay() && result };
  const handler = (request) => request.tool.invoke(request.toolCall);
  return (id, args) => wrapToolCall({ toolCall: { id, name: "pay", args }, tool, state, runtime }, handler);
}

async function claudeAgentSdk(): Promise<Call> {
  const { hooks } = guardOptions(await started());
  const context = { signal: new AbortController().signal };
  const fire = (hook_event_name: string, tool_use_id: string, tool_input: object, tool_response?: unknown) => {
    const event = { hook_event_name, session_id: "s", cwd: "/", tool_name: "mcp__app__pay" };
    return hooks[hook_event_name][0].hooks[0]({ tool_use_id, tool_input, tool_response, ...event }, "", context);
  };
  return async (id, args) => {
    const { hookSpecificOutput: refusal } = await fire("PreToolUse", id, args);
    return refusal ?? fire("PostToolUse", id, args, [{ type: "text", text: pay() }]);
  };
}

const adapters: Record<string, Call> = {
  "AI SDK": await aiSdk(1),
  [`AI SDK, after ${LONG_HISTORY} messages`]: await aiSdk(LONG_HISTORY),
  "OpenAI Agents": await openAiAgents(true),
  "OpenAI Agents, with 20 tools": await openAiAgents(true, 20),
  LangChain: await langChain(1),
  [`LangChain, after ${LONG_HISTORY} messages`]: await langChain(LONG_HISTORY),
  "Claude Agent SDK": await claudeAgentSdk(),
};
const ways = Object.entries({
  library: await library(),
  "OpenAI Agents alone": await openAiAgents(false),
  "OpenAI Agents, with 20 tools alone": await openAiAgents(false, 20),
  ...adapters,
});
const times = new Map(ways.map(([name]) => [name, [] as number[]]));

// The ways take turns, so that a busy moment falls on all alike.
let made = 0;
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, call] of ways) {
    const start = performance.now();
    for (let index = 0; index < CALLS_PER_ROUND; index++) await call(`c${++made}`, { invoice: `i${made}`, amount: 5 });
    times.get(name).push(((performance.now() - start) * 1000) / CALLS_PER_ROUND);
  }
}
if (paid !== made) throw new Error(`Only ${paid} of ${made} calls ran.`);

const median = (name: string): number => times.get(name)?.toSorted((a, b) => a - b)[ROUNDS >> 1] ?? 0;
report("the library's own call, µs", median("library"));
for (const name of Object.keys(adapters)) {
  report(`${name} adds, µs`, median(name) - median(`${name} alone`) - median("library"), { atMost: 50 });
}
