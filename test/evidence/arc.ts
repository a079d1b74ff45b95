/** A task with a bit of everything, for the tests of evidence and for the stored samples. */
import { createGuard } from "../../src/index.ts";

export const MARKER = "zq7marker9xk";
export const SAMPLE_KEY = "the key of the stored samples, which is no secret";

export const ARC_POLICY = {
  version: 1,
  internal: ["corp.example"],
  tools: {
    read_mail: { effect: "read", returns: ["private", "untrusted"] },
    send_mail: { effect: "send", to: ["to"] },
    pay: { effect: "pay", ids: ["account"], amounts: ["amount"] },
  },
  limits: [{ id: "daily", tools: ["pay"], sum: "amount", max: 100, per: "agent", within: "24h" }],
  rules: [
    {
      ruleId: "rush",
      when: { expression: { "==": [{ var: "context.action.args.rush" }, true] } },
      then: { decision: "warn" },
    },
  ],
  checks: { LETHAL_TRIFECTA: "require_approval" },
};

export const mail = (to, body = `about ${MARKER}`) => ({ tool: "send_mail", args: { to, body, rush: false } });
export const payment = (amount) => ({ tool: "pay", args: { account: "a-1", amount, memo: MARKER, rush: false } });
export const arm = (task) =>
  task.call({ tool: "read_mail", args: { query: MARKER, rush: false } }, () => `Dear all, ${MARKER} is due.`);

/** The task `earlier` spends 60 of the agent's 100, so the decisions of `arc` rest on rows that they share. */
export async function recordArc(store, options = {}) {
  const guard = createGuard({ policy: ARC_POLICY, store, ...options });
  const earlier = await guard.startTask({ id: "earlier", agent: "clerk" });
  await earlier.call(payment(60), () => "paid");
  await earlier.end();

  const task = await guard.startTask({ id: "arc", agent: "clerk", prompt: `Settle the ${MARKER} matter` });
  await task.call(payment(30), () => ({ receipt: MARKER }));
  await task.authorize({ id: "over", ...payment(20) });
  await arm(task);
  const failing = await task.authorize({ tool: "read_mail", args: { query: "next", rush: true } });
  await failing.fail(new Error(`no ${MARKER}`));

  const by = { name: "reviewer" };
  const asked = await task.authorize(mail("a@outside.example"));
  await guard.approvals.approve(asked.answer.approval.id, { by });
  await task.call(mail("a@outside.example"), () => "sent");
  const refused = await task.authorize(mail("b@outside.example"));
  await guard.approvals.reject(refused.answer.approval.id, { by });
  await task.checkpoint({ id: "gate", output: MARKER });
  await task.end();
  return guard;
}
