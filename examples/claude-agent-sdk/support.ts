import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { createGuard } from "chainbrake";
import { guardOptions } from "chainbrake/claude-agent-sdk";
import { scriptedClaude } from "../../test/support/scripted-claude.ts";
import { chats, customer, policy, printStop, shop } from "../support/shop.ts";

const tools = Object.entries(shop).map(([name, { description, schema, run }]) =>
  tool(name, description, schema.shape, async (args) => ({
    content: [{ type: "text", text: JSON.stringify(run(args as never)) }],
  })),
);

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
  const options = { env, cwd, mcpServers, tools: [], allowedTools: ["mcp__shop"], settingSources: [] };

  const task = await guard.startTask({ prompt, author: customer });
  for await (const message of query({ prompt, options: guardOptions(task, options) })) {
    if (message.type === "result" && message.terminal_reason === "tool_deferred") console.log("  paused for a person");
  }
  close();
}
