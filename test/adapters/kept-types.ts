/** Compiled, not run, by package.test.ts. */
import { Agent, run } from "@openai/agents-core";
import { generateText, type LanguageModel, tool } from "ai";
import type { Task } from "chainbrake";
import { guardTools } from "chainbrake/ai-sdk";
import { guardMiddleware, guardTools as guardToolList } from "chainbrake/langchain";
import { guardAgent } from "chainbrake/openai-agents";
import { createAgent, tool as langChainTool } from "langchain";
import { expectTypeOf } from "vitest";
import { z } from "zod";

declare const task: Task;
declare const model: LanguageModel;
const schema = z.object({ amount: z.number() });

const tools = { pay: tool({ inputSchema: schema, execute: ({ amount }) => ({ paid: amount }) }) };
const { staticToolResults } = await generateText({ model, prompt: "", ...guardTools(task, tools) });
expectTypeOf(staticToolResults[0].toolName).toEqualTypeOf<"pay">();
expectTypeOf(staticToolResults[0].output).toEqualTypeOf<{ paid: number }>();
guardTools(task, tools, { toolApproval: { pay: ({ amount }) => (amount > 5 ? "user-approval" : undefined) } });
// @ts-expect-error There is no such tool.
guardTools(task, tools, { toolApproval: { repay: "denied" } });

const { finalOutput } = await run(guardAgent(task, new Agent({ name: "A", outputType: schema })), "");
expectTypeOf(finalOutput).toEqualTypeOf<{ amount: number } | undefined>();

const pay = langChainTool(({ amount }) => amount, { name: "pay", schema });
expectTypeOf(guardToolList(task, [pay])).toEqualTypeOf<[typeof pay]>();
const agent = createAgent({ model: "", tools: [pay], responseFormat: schema, middleware: [guardMiddleware(task)] });
expectTypeOf((await agent.invoke({ messages: "" })).structuredResponse).toEqualTypeOf<{ amount: number }>();
