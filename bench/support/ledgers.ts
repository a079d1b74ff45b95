/** A policy, and ledgers filled under it by a real guard. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGuard, type Guard, openStore } from "../../dist/index.js";

const POLICY = {
  version: 1,
  internal: ["corp.example"],
  tools: {
    read_order: { effect: "read", returns: ["private"] },
    send_mail: { effect: "send", to: ["to"] },
    refund: { effect: "pay", amounts: ["amount"] },
  },
  limits: [{ id: "refunds", tools: ["refund"], sum: "amount", max: 1e9, per: "agent" }],
};
const CALLS_PER_TASK = 12;
const EVENTS_PER_TASK = 1 + 2 * CALLS_PER_TASK;
const TASKS_AT_ONCE = 200;

export const folder = mkdtempSync(join(tmpdir(), "chainbrake-bench-"));
export const policyFile = join(folder, "policy.json");
writeFileSync(policyFile, JSON.stringify(POLICY));
process.env.XDG_STATE_HOME = folder;
process.on("exit", () => rmSync(folder, { recursive: true }));

async function work(guard: Guard, id: string): Promise<void> {
  const task = await guard.startTask({ id, agent: "support" });
  for (let n = 0; n < CALLS_PER_TASK / 3; n++) {
    // Each order is new, or one agent's tasks would repeat each other's effects.
    const order = `${id}/${n}`;
    await task.call({ tool: "read_order", args: { order } }, () => ({ status: "shipped" }));
    await task.call({ tool: "send_mail", args: { to: "desk@corp.example", body: `Order ${order}` } }, () => "sent");
    await task.call({ tool: "refund", args: { order, amount: 12.5 } }, () => "refunded");
  }
}

/** Records at least so many events, in the tasks `past-0`, `past-1` and so on. */
export async function fill(db: string, events: number): Promise<void> {
  const guard = createGuard({ policy: POLICY, store: await openStore(db, { timeoutMs: 60_000 }) });
  let started = 0;
  const workers = Array.from({ length: TASKS_AT_ONCE }, async () => {
    while (started * EVENTS_PER_TASK < events) await work(guard, `past-${started++}`);
  });
  await Promise.all(workers);
  await guard.close();
}
