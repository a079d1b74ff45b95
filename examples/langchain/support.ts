import { Command, MemorySaver } from "@langchain/langgraph";
import { createGuard } from "chainbrake";
import { type ApprovalInterrupt, guardMiddleware } from "chainbrake/langchain";
import { createAgent, tool } from "langchain";
import { chats, customer, policy, printStop, review, shop } from "../support/shop.ts";
import { scriptedModel } from "./scripted-model.ts";

const tools = Object.entries(shop).map(([name, { description, schema, run }]) =>
  tool((args: unknown) => JSON.stringify(run(args as never)), { name, description, schema }),
);
const checkpointer = new MemorySaver();

const guard = createGuard({ policy, onDecision: printStop });

for (const { prompt, turns } of chats) {
  console.log(prompt);
  const model = scriptedModel(turns);

  const task = await guard.startTask({ prompt, author: customer });
  const agent = createAgent({ model, tools, checkpointer, middleware: [guardMiddleware(task)] });

  const config = { configurable: { thread_id: task.id } };
  const result = await agent.invoke({ messages: prompt }, config);
  for (const { id = "", value } of result.__interrupt__ ?? []) {
    const approved = await review(guard, task.id, (value as ApprovalInterrupt).tool_call_id);
    await agent.invoke(new Command({ resume: { [id]: { type: approved ? "approve" : "reject" } } }), config);
  }
}
