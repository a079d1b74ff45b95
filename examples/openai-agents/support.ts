import { Agent, RunState, run, tool } from "@openai/agents-core";
import { createGuard } from "chainbrake";
import { guardAgent } from "chainbrake/openai-agents";
import { chats, customer, policy, printStop, review, shop } from "../support/shop.ts";
import { scriptedModel } from "./scripted-model.ts";

const tools = Object.entries(shop).map(([name, { description, schema, run }]) =>
  tool({ name, description, parameters: schema, execute: (args) => run(args as never) }),
);

const guard = createGuard({ policy, onDecision: printStop });

for (const { prompt, turns } of chats) {
  console.log(prompt);
  const agent = new Agent({ name: "Support", model: scriptedModel(turns), tools });

  const task = await guard.startTask({ prompt, author: customer });
  const result = await run(guardAgent(task, agent), prompt);

  if (result.interruptions.length === 0) continue;
  const guarded = guardAgent(task, agent);
  const state = await RunState.fromString(guarded, result.state.toString());
  for (const item of state.getInterruptions()) {
    const approved = "callId" in item.rawItem && (await review(guard, task.id, item.rawItem.callId));
    state[approved ? "approve" : "reject"](item);
  }
  await run(guarded, state);
}
