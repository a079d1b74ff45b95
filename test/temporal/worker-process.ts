/** A worker in a process of its own, on the built package. It appends each payment that it sends to a file. */
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { activityInfo } from "@temporalio/activity";
import { NativeConnection, Worker } from "@temporalio/worker";
import { createGuard, openStore } from "chainbrake";
import { guardWorker } from "chainbrake/temporal";
import "./support.ts";

const [address, database, folder] = process.argv.slice(2);

async function pay({ key, hangs }) {
  appendFileSync(join(folder, "sent.jsonl"), `${JSON.stringify({ key, pid: process.pid })}\n`);
  if (hangs && activityInfo().attempt === 1) await new Promise(() => {});
  return `receipt-${key}`;
}

const store = await openStore(database, { keyFile: join(folder, "key") });
const worker = await Worker.create(
  guardWorker(createGuard({ policy: join(folder, "policy.yaml"), store }), {
    connection: await NativeConnection.connect({ address }),
    taskQueue: folder,
    workflowBundle: { codePath: join(folder, "bundle.js") },
    stickyQueueScheduleToStartTimeout: "1s",
    activities: { pay },
  }),
);
process.once("disconnect", () => process.exit());
process.send("ready");
await worker.run();
