/**
 * What the Temporal interceptor and the tracer add to the library's own call. Both run in this process, as a worker
 * runs them; Temporal's own work for an activity is the same with or without them, and is left out.
 */
import { NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { defaultPayloadConverter } from "@temporalio/common";
import { createGuard } from "../dist/index.js";
import { traceGuard } from "../dist/opentelemetry.js";
import { guardWorker } from "../dist/temporal.js";
import { report } from "./support/report.ts";

const ROUNDS = 61;
const WARM_UP_ROUNDS = 20;
const policy = {
  version: 1,
  tools: { pay: { effect: "pay", to: ["payee"], amounts: ["amount"], idempotencyKey: "key" } },
  limits: [{ id: "payments", tools: ["pay"], sum: "amount", max: 1e12 }],
};

let [ran, spans] = [0, 0];
const pay = async () => ++ran;

const counter = { onStart() {}, onEnd: () => void spans++, async forceFlush() {}, async shutdown() {} };
new NodeTracerProvider({ spanProcessors: [counter] }).register();

/** Makes the inputs for one call, which is not timed, and returns the call. */
type Caller = (args: { key: string }) => () => Promise<unknown>;

async function throughLibrary(guard): Promise<Caller> {
  const task = await guard.startTask();
  return (args) => () => task.call({ tool: "pay", args }, pay);
}

async function throughInterceptor(guard): Promise<Caller> {
  const { id: task, run } = await guard.startTask();
  const [interceptor] = guardWorker(guard, { taskQueue: "bench" }).interceptors.activity;
  const workflowExecution = { workflowId: "bench", runId: crypto.randomUUID() };
  return (args) => {
    const info = {
      activityType: "pay",
      activityId: args.key,
      attempt: 1,
      workflowExecution,
      scheduledTimestampMs: Date.now(),
      startToCloseTimeoutMs: 60_000,
    };
    const operation = `${workflowExecution.runId}:${args.key}`;
    const headers = { chainbrake: defaultPayloadConverter.toPayload({ task, run, operation }) };
    return () => interceptor({ info }).inbound.execute({ args: [args], headers }, pay);
  };
}

/** Nothing here waits, so this is the time taken, less what other programs took. */
function cpuMicroseconds(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The three take turns, so that a busy moment falls on all alike. */
async function compare(name: string, memo: string, calls: number): Promise<void> {
  const callers = [
    await throughLibrary(createGuard({ policy })),
    await throughInterceptor(createGuard({ policy })),
    await throughLibrary(traceGuard(createGuard({ policy }))),
  ];
  const times = callers.map((): number[] => []);
  let made = 0;
  [ran, spans] = [0, 0];
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    for (const [index, caller] of callers.entries()) {
      const batch = Array.from({ length: calls }, () =>
        caller({ payee: "acct-1", amount: 12.5, memo, key: `k${made++}` }),
      );
      const start = cpuMicroseconds();
      for (const call of batch) await call();
      if (round >= WARM_UP_ROUNDS) times[index].push((cpuMicroseconds() - start) / calls);
    }
  }
  if (ran !== made || spans * callers.length !== made) throw new Error("A call did not run, or has no span.");
  const added = (index: number): number => median(times[index].map((time, round) => time - times[0][round]));
  report(`${name}: the library's own call, µs`, median(times[0]));
  report(`${name}: added by the Temporal interceptor, µs`, added(1), { atMost: 50 });
  report(`${name}: added by a recorded OpenTelemetry span, µs`, added(2), { atMost: 50 });
}

await compare("small arguments", "Invoice 12", 50);
await compare("10 kB of arguments", "Invoice 12. ".repeat(850), 25);
