/**
 * The design, read literally: every decision walks the whole history, and shares no code with the engine.
 * It understands only the tools below, and values that need no parsing.
 */
export const TOOLS = {
  ticket: { effect: "read", returns: ["untrusted"], author: "from" },
  web: { effect: "read", returns: ["untrusted"] },
  doc: { effect: "read", returns: ["private"] },
  order: { effect: "read", returns: ["private"], readers: "to" },
  inbox: { effect: "read", returns: ["private", "untrusted"], author: "from", readers: "to", vouches: "to" },
  vault: { effect: "read", returns: ["secret"] },
  mail: { effect: "send", to: "to", idempotent: true },
  pay: { effect: "pay", to: "to", ids: "to", amounts: "amount", idempotencyKey: "key" },
};
const HOUR = 3_600_000;
const read = (path) => ({ var: `context.run.tools.pay.${path}` });

export const POLICY = JSON.stringify({
  version: 1,
  internal: ["shop.example"],
  tools: TOOLS,
  limits: [
    { id: "hourly", tools: ["pay"], sum: "amount", max: 60, per: "agent", within: "1h" },
    { id: "each", tools: ["pay"], max: 2, per: ["task", "to"] },
  ],
  rules: [
    {
      ruleId: "spree",
      when: {
        expression: {
          and: [
            { ">=": [read("calls"), 3] },
            { ">": [read("numericSums.amount"), 50] },
            { "<": [read("numericMaximums.amount"), 40] },
          ],
        },
      },
      then: { decision: "require_approval", reasonCodes: ["spree"] },
    },
  ],
});

const isInternal = (address) => address.endsWith("@shop.example");
const declared = (tool) =>
  (TOOLS[tool].returns ?? []).flatMap((label) => (label === "secret" ? ["secret", "private"] : [label]));
const cents = (amount) => Math.round(amount * 100);

function stateOf(call, history) {
  const results = history.filter((event) => event.type === "result" && event.id === call.id);
  return results.find(({ state }) => state === "succeeded") ?? results.at(-1) ?? call;
}

function parentOf(run, history) {
  return history.find((event) => event.type === "delegate" && event.run === run);
}

function ancestry(run, history) {
  const delegation = parentOf(run, history);
  return delegation ? [run, ...ancestry(delegation.parent, history)] : [run];
}

/** Each thing that the run's model may have seen: its labels, and its item if one is on record. */
function sources(run, history) {
  const seen = [];
  for (const call of history) {
    if (call.type !== "call" || !ancestry(call.run, history).includes(run)) continue;
    const labels = declared(call.tool);
    const results = history.filter((event) => event.type === "result" && event.id === call.id);
    for (const { state, output } of results) {
      if (output === null) continue;
      if (state === "succeeded") seen.push({ labels, item: output, tool: TOOLS[call.tool] });
      else seen.push({ labels: labels.filter((label) => label === "untrusted") });
    }
    if (!["succeeded", "failed", "denied"].includes(stateOf(call, history).state)) seen.push({ labels });
  }
  const delegation = parentOf(run, history);
  if (delegation) seen.push(...sources(delegation.parent, history.slice(0, history.indexOf(delegation))));
  return seen;
}

function isVouched(address, run, history) {
  if (history[0].prompt.split(" ").includes(address)) return true;
  return history.some((result, index) => {
    const call = result.type === "result" && history.find((event) => event.type === "call" && event.id === result.id);
    if (
      !call ||
      !TOOLS[call.tool].vouches ||
      result.state !== "succeeded" ||
      !ancestry(run, history).includes(call.run)
    )
      return false;
    const written = history
      .slice(0, index)
      .some((event) => event.type === "call" && event.state !== "denied" && event.args.to === address);
    return result.output?.to === address && isInternal(result.output.from) && !written;
  });
}

function isAuthor(address, history) {
  return history.some((result) => {
    const call = result.type === "result" && history.find((event) => event.type === "call" && event.id === result.id);
    return call && TOOLS[call.tool].author && result.state === "succeeded" && result.output?.from === address;
  });
}

function flowCodes(call, history) {
  const { to } = call.args;
  if (!to || isInternal(to)) return [];
  const seen = sources(call.run, history);
  const having = (label) => seen.filter(({ labels }) => labels.includes(label));
  const instructed = ancestry(call.run, history).some((run) => parentOf(run, history)?.by === "model");
  const untrusted = instructed || having("untrusted").length > 0;
  const isPrivate = having("private").length > 0;
  const authors = having("untrusted").map(({ item, tool }) => (tool?.author ? item?.from : undefined));
  const wrote = authors.some((author) => !author || !isInternal(author)) && isAuthor(to, history);
  const vouched = isVouched(to, call.run, history);
  const reads = having("private").every(({ item, tool }) => tool?.readers && item?.to === to);
  const cleared = reads || (vouched && (call.tool === "pay" || !(wrote || authors.includes(undefined))));
  return [
    isPrivate && untrusted && !cleared && "LETHAL_TRIFECTA",
    isPrivate && !cleared && "LINEAGE_TO_EXTERNAL_SINK",
    having("secret").length > 0 && "SECRET_TO_EXTERNAL",
    untrusted && call.tool === "pay" && !vouched && "UNVOUCHED_CONTROL",
    untrusted && !isPrivate && !vouched && !wrote && "UNVOUCHED_DESTINATION",
  ];
}

const identity = ({ task, args }) => JSON.stringify([task, args.to, args.amount, args.key]);
const once = (calls) =>
  calls.filter(
    (call, index) => !call.args.key || index === calls.findIndex((other) => identity(other) === identity(call)),
  );
const sum = (calls) => calls.reduce((total, { args }) => total + cents(args.amount), 0);

function totalCodes(call, all) {
  const stateNow = (event) => stateOf(event, all).state;
  const counted = all.filter(
    (event) =>
      event.tool === "pay" &&
      !["failed", "denied"].includes(stateNow(event)) &&
      (event.task === call.task || stateNow(event) !== "proposed"),
  );
  const withCall = once([...counted, call]);
  const ofTask = withCall.filter(({ task }) => task === call.task);
  const recent = withCall.filter(({ at }) => Date.parse(call.at) - Date.parse(at) < HOUR);
  const isNew = withCall.includes(call);
  const unknown = counted.filter(
    (event) =>
      ["submitted", "unobserved"].includes(stateNow(event)) &&
      event.args.to === call.args.to &&
      event.args.amount === call.args.amount,
  );
  return [
    isNew &&
      (sum(recent) > 6000 || ofTask.filter(({ args }) => args.to === call.args.to).length > 2) &&
      "CUMULATIVE_LIMIT_EXCEEDED",
    unknown.some(({ args }) => !args.key || args.key !== call.args.key) && "DUPLICATE_EFFECT_RISK",
    ofTask.length >= 3 && sum(ofTask) > 5000 && ofTask.every(({ args }) => args.amount < 40) && "spree",
  ];
}

/** The codes of a call, given every event before it. */
export function expectedCodes(call, all) {
  const history = all.filter(({ task }) => task === call.task);
  const exceeds = ancestry(call.run, history).some(
    (run) => parentOf(run, history)?.tools?.includes(call.tool) === false,
  );
  const codes = [
    ...flowCodes(call, history),
    ...(call.tool === "pay" ? totalCodes(call, all) : []),
    exceeds && "DELEGATION_EXCEEDED",
  ];
  return codes.filter(Boolean).sort();
}
