import { proxyActivities } from "@temporalio/workflow";
import { endTask, startTask } from "chainbrake/temporal/workflow";
import type * as activities from "./activities.ts";

const { pay } = proxyActivities<typeof activities>({ startToCloseTimeout: "1m" });

export async function payBatch(payments: activities.Payment[]): Promise<string[]> {
  await startTask({ agent: "payments" });
  const receipts = [];
  for (const payment of payments) receipts.push(await pay(payment)); // Waits here if a reviewer must agree.
  await endTask();
  return receipts;
}
