import { expect, test } from "vitest";
import { parse } from "yaml";
import { DEMO_POLICY, NOTABLE_STORIES } from "../../src/console/demo/stories.ts";
import { caseOf } from "../../src/console/regression-case.ts";
import { readTask } from "../../src/console/task-record.ts";
import { stops } from "../../src/engine/index.ts";
import { createGuard, memoryStore, parsePolicy } from "../../src/index.ts";
import { LAB_SCENARIOS } from "../../src/scenarios/index.ts";

const stories = [
  ...LAB_SCENARIOS,
  ...NOTABLE_STORIES.map((events) => ({ id: events[0].task, policy: DEMO_POLICY, events })),
];

test.for(stories)("a case made from the facts of $id is judged as the live steps were", async ({ policy, events }) => {
  const store = memoryStore();
  const guard = createGuard({ policy: parse(policy), store });
  const { task } = events[0];
  for (const { state, output, ...event } of events) {
    const { decision } = await guard.submit(event);
    if (event.type !== "call" || stops(decision) || state === "proposed") continue;
    await guard.submit({ type: "result", task, id: event.id, state, output });
  }
  const record = await readTask({ backend: guard.backend, store }, guard.tenant, task);
  const document = parsePolicy([{ name: "policy", text: policy }]);
  for (const step of record.view.steps.filter(({ kind }) => kind === "call" || kind === "checkpoint").slice(-3)) {
    const { reproduces, passes, text } = caseOf(record, step, "missing_rule", document);
    expect({ reproduces, passes }, text).toEqual({ reproduces: true, passes: stops(step.decision) });
  }
  await guard.close();
});
