import { NativeConnection, Worker } from "@temporalio/worker";
import { connectGuard } from "chainbrake";
import { guardWorker } from "chainbrake/temporal";
import { expect, onTestFinished, test } from "vitest";
import { newTenant, ownService } from "../server/support.ts";
import { skipTemporal, startTemporal, until } from "../support/temporal.ts";
import { bundleWorkflows, call } from "./support.ts";

test.skipIf(skipTemporal)("a worker with an agent's token waits for a reviewer", { timeout: 180_000 }, async () => {
  const temporal = await startTemporal();
  onTestFinished(() => temporal.stop());
  const service = await ownService();
  const { agent, answer } = await newTenant(service);
  const guard = await connectGuard({ url: service.url, token: agent.token });
  const connection = await NativeConnection.connect({ address: temporal.address });
  onTestFinished(() => connection.close());

  const wired = [];
  const activities = { wire: async ({ payee }) => wired.push(payee) };
  const options = { connection, taskQueue: "agents", workflowBundle: await bundleWorkflows(), activities };
  const worker = await Worker.create(guardWorker(guard, options));
  const wire = (payee) => call("wire", { payee, amount: 40 });
  const handle = await temporal.client.workflow.start("script", {
    taskQueue: "agents",
    workflowId: "wires",
    args: [[{ start: {} }, { child: [wire("acct-1")], delegation: { by: "code" } }, wire("acct-2"), { end: true }]],
  });

  const results = await worker.runUntil(async () => {
    for (const decision of ["approve", "reject"]) {
      await answer({ approval: await until(async () => (await guard.approvals.list())[0]) }, decision);
    }
    return await handle.result();
  });
  expect(results).toMatchObject([null, [1], { codes: expect.arrayContaining(["APPROVAL_REJECTED"]) }, null]);
  expect(wired).toEqual(["acct-1"]);
});
