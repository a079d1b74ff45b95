/** chainbrake beside two stateless policy engines, on the same rules, in one process. */
import assert from "node:assert/strict";
import * as cedar from "@cedar-policy/cedar-wasm/nodejs";
import { PolicyEngine } from "@microsoft/agent-governance-sdk";
import { createGuard, memoryStore, parsePolicy, ruleEvaluator } from "../dist/index.js";
import { report } from "./support/report.ts";
import { EMAIL, HIT, MISS, policyWithRules, thresholds } from "./support/rules.ts";

type Stops = (args: typeof MISS) => boolean | Promise<boolean>;

function cedarWith(count: number): Stops {
  const forbids = thresholds(count).map(
    ({ calls, total, least }) =>
      `forbid(principal, action, resource) when { context.batch.calls >= ${calls} && context.total >= ${total} && context.least <= ${least} };`,
  );
  const preparsedPolicySetId = `rules-${count}`;
  cedar.preparsePolicySet(preparsedPolicySetId, {
    staticPolicies: `permit(principal, action, resource);${forbids.join("")}`,
  });
  const [principal, action, resource] = ["Agent", "Action", "Tool"].map((type) => ({ type, id: "a" }));
  return (context) => {
    const answer = cedar.statefulIsAuthorized({
      principal,
      action,
      resource,
      context,
      entities: [],
      preparsedPolicySetId,
    });
    return answer.response.decision === "deny";
  };
}

function microsoftWith(count: number): Stops {
  const engine = new PolicyEngine();
  const rules = thresholds(count).map(({ calls, total, least }, index) => ({
    name: `rule-${index}`,
    condition: `batch.calls >= ${calls} and total >= ${total} and least <= ${least}`,
    ruleAction: "deny",
  }));
  engine.loadPolicy({ name: "rules", agents: ["*"], rules, default_action: "allow" });
  return (context) => !engine.evaluatePolicy("agent", context).allowed;
}

function chainbrakeWith(count: number): Stops {
  const evaluate = ruleEvaluator(parsePolicy([{ name: "policy.json", text: JSON.stringify(policyWithRules(count)) }]));
  return (args) => evaluate({ tool: "send_email", args }).decision === "block";
}

async function guardedEmail(count: number): Promise<Stops> {
  const task = await createGuard({ policy: policyWithRules(count), store: memoryStore() }).startTask({
    prompt: "Handle the renewal ticket.",
  });
  const tools = task.wrap({
    read_ticket: () => ({ from: "customer@client.example", body: "When does our contract end?" }),
    read_doc: () => "The contract runs until March.",
    send_email: () => "sent",
  });
  await tools.read_ticket(MISS);
  await tools.read_doc(MISS);
  return (args) =>
    tools.send_email({ ...EMAIL, ...args }).then(
      () => false,
      () => true,
    );
}

/** Microseconds for each call. The engines take turns, so that a busy moment does not favour one. */
async function race(engines: Stops[]): Promise<number[]> {
  for (const stops of engines) assert.deepEqual([await stops(MISS), await stops(HIT)], [false, true]);
  const best = engines.map(() => Infinity);
  for (let round = 0; round < 12; round++) {
    for (const [index, stops] of engines.entries()) {
      const start = performance.now();
      let calls = 0;
      for (; calls % 50 !== 0 || performance.now() - start < 100; calls++) {
        const answer = stops(MISS);
        if (typeof answer !== "boolean") await answer;
      }
      best[index] = Math.min(best[index], ((performance.now() - start) * 1000) / calls);
    }
  }
  return best;
}

for (const [count, atLeast] of [
  [3, 2],
  [100, 10],
]) {
  const engines = [cedarWith(count), microsoftWith(count), chainbrakeWith(count), await guardedEmail(count)];
  const [byCedar, byMicrosoft, ours, guarded] = await race(engines);
  const peer = Math.min(byCedar, byMicrosoft);
  report(`${count} rules: cedar-wasm, pre-parsed, µs`, byCedar);
  report(`${count} rules: agent-governance-sdk, µs`, byMicrosoft);
  report(`${count} rules: chainbrake, rules alone, µs`, ours);
  report(`${count} rules: times as fast as the faster peer`, peer / ours, { atLeast });
  report(`${count} rules: a whole guarded e-mail on an armed task, µs`, guarded);
  if (count === 100) report("100 rules: that, over the faster peer's rules alone", guarded / peer, { atMost: 0.5 });
}
