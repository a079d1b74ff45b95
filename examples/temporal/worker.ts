import { NativeConnection, Worker } from "@temporalio/worker";
import { createGuard } from "chainbrake";
import { guardWorker } from "chainbrake/temporal";
import * as activities from "./activities.ts";

export const guard = createGuard({ policy: "chainbrake.yaml" });
export const connection = await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS });
export const worker = await Worker.create(
  guardWorker(guard, {
    connection,
    taskQueue: "payments",
    workflowsPath: `${import.meta.dirname}/workflows.ts`,
    activities,
  }),
);
