import {
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  executeChild,
  getExternalWorkflowHandle,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
  startChild,
  workflowInfo,
} from "@temporalio/workflow";
import { addPrompt, delegate, endTask, policyGate, startTask, stopOf } from "chainbrake/temporal/workflow";

const OPTIONS = { startToCloseTimeout: "1m", retry: { initialInterval: "10ms", maximumInterval: "200ms" } };
const goOn = defineSignal("goOn");

const STEPS = {
  start: startTask,
  prompt: ({ text, author }) => addPrompt(text, { author }),
  end: endTask,
  gate: policyGate,
  tool: (name, { args = [], options, local }) =>
    (local ? proxyLocalActivities : proxyActivities)({ ...OPTIONS, ...options })[name](...args),
  all: (steps) => Promise.all(steps.map(take)),
  within: (ms, { step }) => CancellationScope.withTimeout(ms, () => take(step)),
  child(steps, { delegation }) {
    const start = () => executeChild(script, { args: [steps] });
    return delegation ? delegate(delegation, start) : start();
  },
  async signalledChild(steps, { meanwhile }) {
    const child = await startChild(script, { args: [[{ pause: true }, ...steps]] });
    await script(meanwhile);
    await child.signal(goOn);
    return (await child.result()).slice(1);
  },
  async abandonedChild(steps) {
    const workflowId = `${workflowInfo().workflowId}-child`;
    await startChild(script, { workflowId, parentClosePolicy: "ABANDON", args: [[{ pause: true }, ...steps]] });
  },
  signalAbandoned: () => getExternalWorkflowHandle(`${workflowInfo().workflowId}-child`).signal(goOn),
  async pause() {
    let isSignalled = false;
    setHandler(goOn, () => {
      isSignalled = true;
    });
    await condition(() => isSignalled);
  },
};

async function take(step) {
  const [[kind, subject]] = Object.entries(step);
  try {
    return (await STEPS[kind](subject, step)) ?? null;
  } catch (error) {
    if (isCancellation(error)) return { cancelled: true };
    const { type, message } = error.cause ?? error;
    return stopOf(error) ?? { failed: type ?? error.cause?.name, message };
  }
}

/** Plays an agent: takes each step in turn, and returns what each gave. A step's first key is its kind. */
export async function script(steps, results = []) {
  for (const [index, step] of steps.entries()) {
    if (step.continueAsNew) await continueAsNew(steps.slice(index + 1), results);
    results.push(await take(step));
  }
  return results;
}

export async function payBatch(id, payments) {
  const { pay } = proxyActivities({ ...OPTIONS, heartbeatTimeout: "5s" });
  await startTask({ id, agent: "payments" });
  const receipts = [];
  for (const payment of payments) receipts.push(await pay(payment));
  return receipts;
}
