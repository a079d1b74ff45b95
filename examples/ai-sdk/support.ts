import { generateText, isStepCount, tool } from "ai";
import { createGuard } from "chainbrake";
import { guardTools } from "chainbrake/ai-sdk";
import { chats, customer, policy, printStop, shop } from "../support/shop.ts";
import { scriptedModel } from "./scripted-model.ts";

const { myOrders, getOrder, refund, reply } = shop;
const tools = {
  myOrders: tool({ description: myOrders.description, inputSchema: myOrders.schema, execute: myOrders.run }),
  getOrder: tool({ description: getOrder.description, inputSchema: getOrder.schema, execute: getOrder.run }),
  refund: tool({ description: refund.description, inputSchema: refund.schema, execute: refund.run }),
  reply: tool({ description: reply.description, inputSchema: reply.schema, execute: reply.run }),
};
const stopWhen = isStepCount(10);

const guard = createGuard({ policy, onDecision: printStop });

for (const { prompt, turns } of chats) {
  console.log(prompt);
  const model = scriptedModel(turns);
  const task = await guard.startTask({ prompt, author: customer });
  const result = await generateText({ model, prompt, stopWhen, ...guardTools(task, tools) });
  if (result.content.some(({ type }) => type === "tool-approval-request")) console.log("  paused for a person");
}
