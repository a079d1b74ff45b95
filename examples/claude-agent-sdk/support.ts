import { type CanUseTool, createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { createGuard } from "chainbrake";
import { guardOptions } from "chainbrake/claude-agent-sdk";
import { scriptedClaude } from "../../test/support/scripted-claude.ts";
import { chats, customer, printStop, review, shop } from "../support/shop.ts";

const tools = Object.entries(shop).map(([name, { description, schema, run }]) =>
  tool(name, description, schema.shape, async (args) => ({
    content: [{ type: "text", text: JSON.stringify(run(args as never)) }],
  })),
);

const policy = `${import.meta.dirname}/chainbrake.yaml`;
const guard = createGuard({ policy, onDecision: printStop });

for (const { prompt, turns } of chats) {
  console.log(prompt);
  // The real program runs in a temporary home, and talks to a scripted model on loopback.
  const { env, cwd, close } = await scriptedClaude(
    turns.map((turn) =>
      Array.isArray(turn) ? turn.map((call) => ({ ...call, tool: `mcp__shop__${call.tool}` })) : turn,
    ),
  );
  const mcpServers = { shop: createSdkMcpServer({ name: "shop", tools }) };
  const options = { env, cwd, mcpServers, tools: [], settingSources: [] };

  const task = await guard.startTask({ prompt, author: customer });
  const canUseTool: CanUseTool = async (_tool, _input, { toolUseID, requestId }) => {
    const isHeld = requestId.startsWith("ap_");
    if (!isHeld || (await review(guard, task.id, toolUseID))) return { behavior: "allow" };
    return { behavior: "deny", message: "A support lead said no." };
  };
  await Array.fromAsync(query({ prompt, options: guardOptions(task, { ...options, canUseTool }) }));
  close();
}
