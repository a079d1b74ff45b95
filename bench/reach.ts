/** How `reach` grows with the policy. */
import assert from "node:assert/strict";
import { parsePolicy, reach } from "../dist/index.js";
import { bestOf, report } from "./support/report.ts";

const KINDS = [
  { effect: "read", returns: ["untrusted"] },
  { effect: "read", returns: ["private"], resource: "records" },
  { effect: "read", returns: ["private"], when: [{ args: { path: "**/*.pem" }, returns: ["secret"] }] },
  { effect: "send", to: ["to"], carries: ["files"] },
  { effect: "write", amounts: ["row_count"] },
  { effect: "pay", to: ["payee"], ids: ["payee"], amounts: ["amount"] },
  { effect: "read" },
];

/** Each agent has 20 tools, half of them shared with the next, and every fifth leads the four after it. */
function policyWith(agents: number): string {
  const size = agents * 10;
  const range = (length: number, from = 0) => Array.from({ length }, (_, index) => from + index);
  const tools = range(size).map((index) => [`tool_${index}`, KINDS[index % KINDS.length]]);
  const rights = (index: number) => ({
    tools: range(20, index * 10).map((tool) => `tool_${tool % size}`),
    delegatesTo: index % 5 === 0 ? range(4, index + 1).map((other) => `agent_${other}`) : [],
  });
  return JSON.stringify({
    tools: Object.fromEntries(tools),
    agents: Object.fromEntries(range(agents).map((index) => [`agent_${index}`, rights(index)])),
    limits: tools.flatMap(([name, { effect }]) => (effect === "pay" ? { tools: name, sum: "amount", max: 500 } : [])),
  });
}

const runs = [10, 100].map((agents) => {
  const text = policyWith(agents);
  return () => assert.ok(reach(parsePolicy([{ name: "policy.json", text }])).capabilities.length >= agents * 4);
});
await bestOf(2, runs[1]);
const [small, large] = [await bestOf(10, runs[0]), await bestOf(4, runs[1])];
report("100 tools and 10 agents, policy loading included, ms", small);
report("1,000 tools and 100 agents, ms", large);
report("the larger over the smaller", large / small, { atMost: 15 });
