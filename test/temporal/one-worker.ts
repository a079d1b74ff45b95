import { randomUUID } from "node:crypto";
import { activityInfo, CompleteAsyncError } from "@temporalio/activity";
import { NativeConnection, Worker, type WorkflowBundle } from "@temporalio/worker";
import { ChainbrakeError, createGuard, guardOver } from "chainbrake";
import { guardWorker } from "chainbrake/temporal";
import { afterAll, beforeAll } from "vitest";
import { startTemporal, type Temporal, until } from "../support/temporal.ts";
import { bundleWorkflows } from "./support.ts";

export const LIFETIME_MS = 3_600_000;

const asksAtGates = (ruleId, tool, decision) => ({
  ruleId,
  name: ruleId,
  interceptionPoint: "policy_gate",
  when: { expression: { ">": [{ var: `context.run.tools.${tool}.calls` }, 0] } },
  then: { decision, reason: `The task called ${tool}.`, reasonCodes: [ruleId] },
});

const policy = {
  version: 1,
  internal: ["corp.example"],
  tools: {
    readTicket: { effect: "read", returns: ["untrusted"], author: "requester" },
    readDoc: { effect: "read", returns: ["private"] },
    readLater: { effect: "read", returns: ["private"] },
    readSalary: { effect: "read", returns: ["private"], outputGate: { approvers: "finance" } },
    sendEmail: { effect: "send", to: ["to"] },
    pay: { effect: "pay", to: ["payee"], amounts: ["amount"], idempotencyKey: "key" },
    refund: { effect: "pay", to: ["payee"], amounts: ["amount"] },
    stage: { effect: "draft" },
    wipe: { effect: "draft" },
    restart: { effect: "write", idempotent: true },
  },
  limits: [
    { id: "payments", tools: ["pay"], sum: "amount", max: 1000, then: "require_approval", approvers: "finance" },
    { id: "refunds", tools: ["refund"], sum: "amount", max: 1000 },
    { id: "drafts", tools: ["stage"], max: 1 },
    { id: "restarts", tools: ["restart"], max: 1 },
  ],
  rules: [asksAtGates("staged", "stage", "require_approval"), asksAtGates("wiped", "wipe", "block")],
};

const TOOLS = {
  readTicket: ({ body }) => ({ requester: "customer@client.example", body }),
  readDoc: () => "Prices",
  readSalary: () => ({ salary: 52_000, since: new Date(0) }),
  readLater() {
    throw new CompleteAsyncError();
  },
  sendEmail: () => "sent",
  pay: () => "paid",
  refund: () => "refunded",
  stage: () => "staged",
  wipe: () => "wiped",
  restart: () => "restarted",
  think: () => "thought",
  default: () => "fallback",
};

/** One server and one worker for a file's tests. Each test has a tenant of its own, which also names its workflow. */
export function oneWorker() {
  const tests = new Map();
  const clock = { aheadMs: 0 };
  const guard = createGuard({ policy, now: () => Date.now() + clock.aheadMs, approvalLifetimeMs: LIFETIME_MS });
  let temporal: Temporal;
  let workflowBundle: WorkflowBundle;
  let stopWorker: () => Promise<void>;

  /** A test's `isAway` takes the store away from chosen events. */
  async function submit(tenant, event) {
    if (tests.get(tenant)?.isAway?.(event)) throw new ChainbrakeError("STORE_UNAVAILABLE", "The store is away.");
    return await guard.backend.submit(tenant, event);
  }

  /** Notes the call in the test that `args.test` names, and runs that test's `during`. */
  const watched = (tool, run) => async (args) => {
    const test = tests.get(args?.test);
    test?.ran.push(tool);
    await test?.during?.(activityInfo());
    return run(args);
  };

  /** Under a test's `losesAnswer`, its first tool's answer is dropped on the way from the guard to Temporal. */
  const lossy = () => ({
    inbound: {
      async execute(input, next) {
        const output = await next(input);
        const test = tests.get(input.args[0]?.test);
        if (!test?.losesAnswer) return output;
        test.losesAnswer = false;
        throw new Error("The answer was lost.");
      },
    },
  });

  beforeAll(async () => {
    [temporal, workflowBundle] = await Promise.all([startTemporal(), bundleWorkflows()]);
    const connection = await NativeConnection.connect({ address: temporal.address });
    const activities = Object.fromEntries(Object.entries(TOOLS).map(([tool, run]) => [tool, watched(tool, run)]));
    const worker = await Worker.create(
      guardWorker(
        guardOver({ ...guard.backend, submit }),
        {
          connection,
          taskQueue: "agents",
          workflowBundle,
          activities,
          shutdownForceTime: "10s",
          interceptors: { activity: [lossy] },
        },
        { except: ["think"], hadNoEffect: (error) => error.message === "declined" },
      ),
    );
    const running = worker.run();
    stopWorker = async () => {
      worker.shutdown();
      await running;
      await connection.close();
    };
  }, 180_000);

  afterAll(async () => {
    try {
      await stopWorker?.();
    } finally {
      await temporal?.stop();
      await guard.close();
    }
  });

  /** Starts a workflow that declares `task`, unless that is null, and then takes the steps. */
  async function play(steps, { task = {}, ...hooks } = {}) {
    const id = randomUUID();
    const test = { ran: [], ...hooks };
    tests.set(id, test);
    const own = guard.forTenant(id);
    const all = task ? [{ start: task }, ...steps] : steps;
    const named = JSON.parse(JSON.stringify(all), (key, value) => {
      if (key === "start") return { ...value, tenant: id };
      return key === "args" ? value.map((args) => (typeof args === "object" ? { ...args, test: id } : args)) : value;
    });
    const handle = await temporal.client.workflow.start("script", {
      taskQueue: "agents",
      workflowId: id,
      args: [named],
    });
    const pendingActivity = async () => (await handle.describe()).raw.pendingActivities[0];
    return Object.assign(test, {
      handle,
      guard: own,
      client: temporal.client,
      results: async () => (await handle.result()).slice(task ? 1 : 0),
      request: () => until(async () => (await own.approvals.list())[0]),
      /** The activity that waits for an answer, once it has looked this many times. */
      poll: (looks = 1) =>
        until(async () => {
          const pending = await pendingActivity();
          return pending?.activityType.name === "chainbrake.awaitAnswer" && pending.attempt > looks && pending;
        }),
      replay: async () => Worker.runReplayHistory({ workflowBundle }, await handle.fetchHistory(), id),
    });
  }

  return { play, clock };
}
