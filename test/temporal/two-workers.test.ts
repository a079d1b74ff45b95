import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Worker, type WorkflowBundle } from "@temporalio/worker";
import { createGuard, openStore } from "chainbrake";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { cli, fromJsonLines, tempFolder } from "../support/cli.ts";
import { type Postgres, skipPostgres, startPostgres } from "../support/postgres.ts";
import { skipTemporal, startTemporal, type Temporal, until } from "../support/temporal.ts";
import { bundleWorkflows, FINANCE } from "./support.ts";

vi.setConfig({ testTimeout: 240_000, hookTimeout: 180_000 });

const POLICY = `
version: 1
tools:
  pay: { effect: pay, to: [payee], amounts: [amount], idempotencyKey: key }
templates:
  repeatedLowValue:
    { tools: [pay], field: amount, calls: 10, total: 4000, each: 500, then: require_approval, approvers: finance }
`;

const batchOf = (length) =>
  Array.from({ length }, (_, index) => ({ payee: "acct-1", amount: 450, key: `k${index + 1}` }));

describe.skipIf(skipTemporal || skipPostgres)("on PostgreSQL", () => {
  let temporal: Temporal;
  let postgres: Postgres;
  let workflowBundle: WorkflowBundle;

  beforeAll(async () => {
    temporal = await startTemporal();
    postgres = await startPostgres();
    workflowBundle = await bundleWorkflows();
  });
  afterAll(() => Promise.all([temporal?.stop(), postgres?.stop()]));

  /** A new ledger and task queue, with a reviewer's guard in this process. */
  async function deploy() {
    const folder = tempFolder({
      "policy.yaml": POLICY,
      "bundle.js": workflowBundle.code,
      "sent.jsonl": "",
      key: randomUUID(),
    });
    const database = await postgres.newDatabase();
    const keyFile = join(folder, "key");
    const guard = createGuard({ policy: join(folder, "policy.yaml"), store: await openStore(database, { keyFile }) });
    onTestFinished(() => guard.close());
    return {
      guard,
      sent: () => fromJsonLines(readFileSync(join(folder, "sent.jsonl"), "utf8")),
      verify: () => cli(["verify", "--db", database], { env: { CHAINBRAKE_KEY_FILE: keyFile } }),
      start: (workflow, ...args) =>
        temporal.client.workflow.start(workflow, { taskQueue: folder, workflowId: randomUUID(), args }),
      async startWorker() {
        const child = fork(join(import.meta.dirname, "worker-process.ts"), [temporal.address, database, folder], {
          execArgv: [],
        });
        const exited = once(child, "exit");
        async function kill() {
          child.kill("SIGKILL");
          await exited;
        }
        onTestFinished(kill);
        expect(await Promise.race([once(child, "message"), exited])).toContain("ready");
        return { pid: child.pid, kill };
      },
    };
  }

  test("a batch pauses at the split rule, outlives its workers, and finishes on one further amount", async () => {
    const { guard, sent, verify, start, startWorker } = await deploy();
    const workers = await Promise.all([startWorker(), startWorker()]);
    const batch = batchOf(15).map((payment) => ({ ...payment, hangs: payment.key === "k3" }));
    const handle = await start("payBatch", "batch", batch);
    const keysSent = () => [...new Set(sent().map(({ key }) => key))];

    // The third payment has gone out, and its worker dies before anyone hears of it.
    const { pid } = await until(() => sent().find(({ key }) => key === "k3"));
    await workers.find((worker) => worker.pid === pid).kill();
    const survivor = workers.find((worker) => worker.pid !== pid);

    // Had the retry counted again, the ninth payment would have been held.
    const request = await until(async () => (await guard.approvals.list())[0]);
    expect(sent().filter(({ key }) => key === "k3")).toMatchObject([{ pid }, { pid: survivor.pid }]);
    expect(request).toMatchObject({ args: { key: "k10" }, findings: [{ code: "run_chain_repeated_low_value" }] });
    expect(Object.values(request.findings[0].values).map(Number)).toEqual(expect.arrayContaining([10, 4500]));
    expect(keysSent()).toHaveLength(9);

    // No worker is up when the answer comes.
    await until(async () => (await handle.describe()).raw.pendingActivities[0]?.attempt > 1);
    await survivor.kill();
    await guard.approvals.approve(request.id, { by: FINANCE, further: { amount: 6 * 450 } });
    await Promise.all([startWorker(), startWorker()]);

    expect(await handle.result()).toEqual(batch.map(({ key }) => `receipt-${key}`));
    expect(keysSent()).toEqual(batch.map(({ key }) => key));
    expect(await guard.approvals.list({ status: "all" })).toMatchObject([{ id: request.id, status: "used" }]);
    const oneMore = await guard.task("batch").checkPlan([{ tool: "pay", args: batchOf(16)[15] }]);
    expect(oneMore).toMatchObject([{ decision: "require_approval" }]);
    expect(await verify()).toMatchObject({ code: 0 });

    const history = await handle.fetchHistory();
    await Worker.runReplayHistory({ workflowBundle }, history, handle.workflowId);
    // The replay can fail: with another step in place of the wait, it does.
    const wait = history.events
      .map((event) => event.activityTaskScheduledEventAttributes?.activityType)
      .find((type) => type?.name === "chainbrake.awaitAnswer");
    wait.name = "pay";
    await expect(Worker.runReplayHistory({ workflowBundle }, history, handle.workflowId)).rejects.toThrow(
      /nondeterminism/i,
    );
  });

  test("nothing runs while the database is down, and the work goes on when it is back", async () => {
    const { guard, sent, start, startWorker } = await deploy();
    await startWorker();
    const [payment] = batchOf(1);
    const handle = await start("script", [{ start: { id: "t" } }, { pause: true }, { tool: "pay", args: [payment] }]);
    await until(() => guard.backend.task(guard.tenant, "t"));
    await postgres.halt();
    try {
      await handle.signal("goOn");
      const failure = await until(async () => (await handle.describe()).raw.pendingActivities[0]?.lastFailure);
      expect(failure.applicationFailureInfo.type).toBe("STORE_UNAVAILABLE");
      expect(sent()).toEqual([]);
    } finally {
      await postgres.start();
    }
    expect((await handle.result()).at(-1)).toBe("receipt-k1");
    expect(sent()).toHaveLength(1);
  });
});
