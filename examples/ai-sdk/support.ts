import { generateText, isStepCount, type ModelMessage, tool } from "ai";
import { createGuard } from "chainbrake";
import { guardTools } from "chainbrake/ai-sdk";
import { chats, customer, policy, printStop, review, shop } from "../support/shop.ts";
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
  const messages: ModelMessage[] = [{ role: "user", content: prompt }];

  const task = await guard.startTask({ prompt, author: customer });
  const result = await generateText({ model, messages, stopWhen, ...guardTools(task, tools) });

  for (const part of result.content) {
    if (part.type !== "tool-approval-request" || part.isAutomatic) continue;
    const approved = await review(guard, task.id, part.toolCall.toolCallId);
    const answer = { type: "tool-approval-response", approvalId: part.approvalId, approved } as const;
    messages.push(...result.responseMessages, { role: "tool", content: [answer] });
    await generateText({ model, messages, stopWhen, ...guardTools(task, tools) });
  }
}
