import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { SpanStatusCode, trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { ChainbrakeError, createGuard, guardOver, memoryStore } from "chainbrake";
import { traceGuard } from "chainbrake/opentelemetry";
import { beforeEach, expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";

const MARKER = "zq7marker";
const AMOUNT = 987_654_321;
const BY = { name: "controller", groups: ["finance"] };

const policy = {
  version: 1,
  tools: {
    readTicket: { effect: "read", returns: ["untrusted"], author: "requester" },
    readDoc: { effect: "read", returns: ["private"], place: "path" },
    writeDoc: { effect: "write", place: "path" },
    readSalary: { effect: "read", returns: ["private"], outputGate: { approvers: "finance" } },
    sendEmail: { effect: "send", to: ["to"] },
    pay: { effect: "pay", to: ["payee"], ids: ["payee"], amounts: ["amount"] },
  },
  limits: [{ id: "each", tools: ["pay"], sum: "amount", max: 100, per: ["task", "payee"], then: "require_approval" }],
};

const TOOLS = {
  readTicket: () => ({ requester: `${MARKER}@client.example`, body: MARKER }),
  readDoc: () => MARKER,
  writeDoc: () => Promise.reject(new Error(MARKER)),
  readSalary: () => MARKER,
  sendEmail: () => MARKER,
  pay: () => MARKER,
};

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
beforeEach(() => exporter.reset());

const spans = () => exporter.getFinishedSpans();
const each = (name) => spans().map(({ attributes }) => attributes[name]);
const newGuard = (options?) => createGuard({ policy, store: memoryStore(), ...options });
const caught = (error) => error;

async function start(guard = newGuard()) {
  const traced = traceGuard(guard);
  const task = await traced.startTask({ id: "t-1", prompt: `Help with ${MARKER}`, principal: MARKER });
  return { guard: traced, task, tools: task.wrap(TOOLS) };
}

test("each decision is one span, under the caller's", async () => {
  const { guard, task, tools } = await start();
  const before = Date.now();
  const agent = await trace.getTracer("app").startActiveSpan("agent", async (span) => {
    await tools.readTicket({});
    await tools.readDoc({});
    await tools.sendEmail({ to: "archive@elsewhere.example" }).catch(caught);
    await task.checkpoint();
    return span;
  });
  expect(spans().map(({ name }) => name)).toEqual([...Array(3).fill("chainbrake call"), "chainbrake checkpoint"]);
  expect(each("chainbrake.decision")).toEqual(["allow", "allow", "block", "allow"]);
  expect(spans()[2].attributes).toMatchObject({
    "gen_ai.tool.name": "sendEmail",
    "chainbrake.tenant": "default",
    "chainbrake.task": "t-1",
    "chainbrake.run": "main",
    "chainbrake.effect": "send",
    "chainbrake.codes": expect.arrayContaining(["LETHAL_TRIFECTA"]),
    "chainbrake.causes": expect.arrayContaining(each("chainbrake.step").slice(0, 2)),
    "chainbrake.policy": guard.backend.policyHash,
  });
  for (const { parentSpanContext, status, startTime } of spans()) {
    expect(parentSpanContext.spanId).toBe(agent.spanContext().spanId);
    expect(status.code).toBe(SpanStatusCode.UNSET);
    expect(startTime[0]).toBeGreaterThanOrEqual(Math.floor(before / 1000) - 1);
  }
});

test("an approval links the held decision to the one that used it", async () => {
  const { guard, tools } = await start();
  const stop = await tools.pay({ payee: "acct-1", amount: 500 }).catch(caught);
  await guard.approvals.approve(stop.approvalId, { by: BY });
  await stop.retry();
  expect(each("chainbrake.approval.id")).toEqual([stop.approvalId, stop.approvalId]);
  expect(each("chainbrake.approval.status")).toEqual(["pending", "used"]);
});

test("no span holds a prompt, an argument, an output, an address, an amount, a note or an error's text", async () => {
  const { guard, task, tools } = await start();
  const path = `/notes/${MARKER}`;
  await task.prompt(MARKER, { author: `${MARKER}@client.example` });
  await tools.readTicket({ id: MARKER });
  await tools.writeDoc({ path, text: MARKER }).catch(caught);
  await tools.readDoc({ path });
  await tools.readSalary({}).catch(caught);
  const leak = await tools.sendEmail({ to: `a@${MARKER}.example`, body: `https://${MARKER}.example/` }).catch(caught);
  const held = await tools.pay({ payee: MARKER, amount: AMOUNT }).catch(caught);
  await guard.approvals.reject(held.approvalId, { by: BY, note: MARKER });
  await held.retry().catch(caught);
  await task.checkpoint({ output: MARKER });
  const invalid = await guard.submit({ type: "prompt", task: "t-1", text: "", [MARKER]: 1 }).catch(caught);

  for (const { message } of [leak, invalid]) expect(message).toContain(MARKER);
  expect(held.message).toContain(String(AMOUNT));
  expect(spans().map(({ name }) => name)).toContain("chainbrake result");
  expect(spans()).toHaveLength(9);
  const exported = JSON.stringify(
    spans().map(({ name, attributes, events, links, status }) => [name, attributes, events, links, status]),
  );
  expect(exported).not.toContain(MARKER);
  expect(exported).not.toContain(String(AMOUNT));
});

test("a guard that cannot decide gives an error span, and the tool does not run", async () => {
  const away = () => Promise.reject(new ChainbrakeError("STORE_UNAVAILABLE", "The store is away."));
  const guard = traceGuard(guardOver({ ...newGuard().backend, submit: away }));
  const call = guard.task("t-1").call({ tool: "pay", args: {} }, () => expect.unreachable());
  await expect(call).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
  expect(spans()).toMatchObject([
    {
      status: { code: SpanStatusCode.ERROR },
      attributes: { "error.type": "STORE_UNAVAILABLE", "gen_ai.tool.name": "pay" },
    },
  ]);
});

test("a bad event gets the guard's own error", async () => {
  const { guard } = await start();
  for (const event of [undefined, null, "call", { type: MARKER }, { type: "call", task: [MARKER], tool: [MARKER] }]) {
    await expect(guard.submit(event)).rejects.toMatchObject({ code: "INVALID_EVENT" });
  }
  expect(JSON.stringify(spans().map(({ name, attributes }) => [name, attributes]))).not.toContain(MARKER);
});

test("other tenants, sub-agents, monitor mode and a reloaded policy show in spans", async () => {
  const { guard } = await start(newGuard({ mode: "monitor" }));
  const hash = guard.reload({ ...policy, limits: [] });
  const task = await guard.forTenant("acme").startTask();
  const child = await task.delegate({ run: "r2", tools: ["readDoc"] });
  await child.wrap(TOOLS).readTicket({});
  expect(guard.backend.policyHash).toBe(hash);
  expect(spans()[0].attributes).toMatchObject({
    "chainbrake.tenant": "acme",
    "chainbrake.run": "r2",
    "chainbrake.decision": "warn",
    "chainbrake.monitored": "block",
    "chainbrake.policy": hash,
  });
});

test("a tracer that is given takes the place of the global one", async () => {
  const task = await traceGuard(newGuard(), { tracer: trace.getTracer("own") }).startTask();
  await task.checkpoint();
  expect(spans()).toMatchObject([{ instrumentationScope: { name: "own" } }]);
});

test("the example runs, and is the one in the manual", async () => {
  const cwd = join(ROOT, "examples/opentelemetry");
  const { stdout } = await promisify(execFile)(process.execPath, ["traced.ts"], { cwd });
  expect(stdout).toMatch(/chainbrake\.decision.*allow[\s\S]*chainbrake\.decision.*block[\s\S]*stopped/);
  const example = readFileSync(join(cwd, "traced.ts"), "utf8");
  expect(readFileSync(join(ROOT, "docs/opentelemetry.md"), "utf8")).toContain(example);
});
