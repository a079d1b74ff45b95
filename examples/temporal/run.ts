/** Start `temporal server start-dev`, then run `node run.ts` here. It plays the client and the reviewer. */
import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { Client } from "@temporalio/client";
import { connection, guard, worker } from "./worker.ts";
import type { payBatch } from "./workflows.ts";

/** A person does this, in the console or at the command line. */
async function review(): Promise<void> {
  let [request] = await guard.approvals.list();
  while (!request) [request] = await setTimeout(200).then(() => guard.approvals.list());
  console.log(`held: ${request.findings.map(({ code }) => code)}`);
  const by = { name: "controller", groups: ["finance"] };
  await guard.approvals.approve(request.id, { by, further: { amount: 1350 } });
  console.log("approved a further 1350");
}

const payments = Array.from({ length: 12 }, (_, index) => ({ payee: "acct-1", amount: 450, key: `k${index + 1}` }));
const batch = new Client({ connection }).workflow.execute<typeof payBatch>("payBatch", {
  taskQueue: "payments",
  workflowId: randomUUID(),
  args: [payments],
});
const [receipts] = await worker.runUntil(Promise.all([batch, review()]));
console.log(`${receipts.length} receipts`);
await connection.close();
