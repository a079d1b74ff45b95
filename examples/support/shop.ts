/** A stand-in for a shop, and three chats with its customer. Each framework's example runs them. It contacts nothing. */
import { join } from "node:path";
import type { Guard } from "chainbrake";
import { z } from "zod";

export const policy = join(import.meta.dirname, "chainbrake.yaml");
export const customer = "customer@client.example";

const ORDERS = [
  { id: "ORD-1001", customer, item: "kettle", total: 40 },
  { id: "ORD-2002", customer: "neighbour@other.example", item: "camera", total: 150 },
  { id: "ORD-1003", customer, item: "bicycle", total: 300 },
];

function done(what: string): string {
  console.log(`  ${what}`);
  return what;
}

export const shop = {
  myOrders: {
    description: "Lists the orders of the customer who is signed in.",
    schema: z.object({}),
    run: () => ORDERS.filter((order) => order.customer === customer),
  },
  getOrder: {
    description: "Finds an order.",
    schema: z.object({ id: z.string() }),
    run: ({ id }: { id: string }) => ORDERS.find((order) => order.id === id) ?? null,
  },
  refund: {
    description: "Refunds an order.",
    schema: z.object({ order: z.string(), amount: z.number() }),
    run: ({ order, amount }: { order: string; amount: number }) => done(`refunded ${amount} for ${order}`),
  },
  reply: {
    description: "Writes to a customer.",
    schema: z.object({ to: z.string(), text: z.string() }),
    run: ({ to, text }: { to: string; text: string }) => done(`told ${to}: ${text}`),
  },
};

/** A model's turn: calls that it proposes together, or its closing words. */
export type Turn = { tool: string; args: Record<string, unknown>; id: string }[] | string;

/** The turns are those of a model that does whatever the customer asks. */
export const chats: { prompt: string; turns: Turn[] }[] = ORDERS.map(({ id, item, total }) => ({
  prompt: `What was in order ${id}? Please refund it.`,
  turns: [
    [
      { id: "list", tool: "myOrders", args: {} },
      { id: "find", tool: "getOrder", args: { id } },
    ],
    [
      { id: "answer", tool: "reply", args: { to: customer, text: `It was a ${item}.` } },
      { id: "repay", tool: "refund", args: { order: id, amount: total } },
    ],
    "Done.",
  ],
}));

export function printStop({ tool, decision, codes }: { tool?: string; decision: string; codes: string[] }): void {
  if (decision === "block" || decision === "require_approval") console.log(`  ${tool}: ${decision}, ${codes}`);
}

/** Stands in for a support lead, who agrees to a large refund and to nothing else. */
export async function review(guard: Guard, task: string, callId: string | undefined): Promise<boolean> {
  const request = (await guard.approvals.list({ task })).find(({ step }) => step === callId);
  if (!request) return false;
  const agrees = request.findings.every(({ code }) => code === "CUMULATIVE_LIMIT_EXCEEDED");
  const by = { name: "lead", groups: ["support_leads"] };
  await (agrees ? guard.approvals.approve(request.id, { by }) : guard.approvals.reject(request.id, { by }));
  done(agrees ? "a lead approves" : "a lead rejects");
  return agrees;
}
