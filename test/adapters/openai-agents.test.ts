import {
  Agent,
  getCurrentSpan,
  handoff,
  hostedMcpTool,
  Runner,
  RunState,
  run,
  setTraceProcessors,
  setTracingDisabled,
  tool,
  toolNamespace,
} from "@openai/agents-core";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { scriptedModel } from "../../examples/openai-agents/scripted-model.ts";
import { guardAgent } from "../../src/adapters/openai-agents.ts";
import { answered, openAiAgents, openAiTools, toldIn } from "./drivers/openai-agents.ts";
import { CUSTOMER, call, mail, payment, policyFor, setUp } from "./support.ts";

const ELSEWHERE = "archive@elsewhere.example";

function team(mocks, turns, handoffOptions = {}) {
  const common = { model: scriptedModel(turns), tools: openAiTools(mocks) };
  const billing = new Agent({ ...common, name: "Billing" });
  const triage = new Agent({ ...common, name: "Triage", handoffs: [handoff(billing, handoffOptions)] });
  billing.handoffs = [triage];
  return triage;
}

test("hosted tools and unguarded sub-agents are refused at set-up, behind a handoff too", async () => {
  const { task } = await setUp();
  const hosted = new Agent({ name: "A", tools: [hostedMcpTool({ serverLabel: "x", serverUrl: "https://x.example" })] });
  expect(() => guardAgent(task, hosted)).toThrow("cannot be guarded: the provider runs it");
  expect(() => guardAgent(task, new Agent({ name: "B", handoffs: [hosted] }))).toThrow("cannot be guarded");
  const tools = [new Agent({ name: "Inner" }).asTool({})];
  expect(() => guardAgent(task, new Agent({ name: "C", tools }))).toThrow("runs an agent that is not guarded");
});

test("labels follow handoffs there and back", async () => {
  const { task, mocks } = await setUp();
  const turns = [
    [call("a", "readTicket")],
    [call("h1", "transfer_to_Billing")],
    [call("b", "readDoc")],
    [mail("there", ELSEWHERE)],
    [call("h2", "transfer_to_Triage")],
    [mail("back", ELSEWHERE)],
  ];
  const { there, back } = toldIn(await run(guardAgent(task, team(mocks, turns)), "Go"));
  expect([there, back]).toEqual(Array(2).fill(expect.stringContaining("LETHAL_TRIFECTA")));
  expect(mocks.sendEmail).not.toHaveBeenCalled();
});

test.for([
  ["without input is the application's", {}, {}, 1],
  [
    "with input is a model's instruction",
    { inputType: z.object({ note: z.string() }), onHandoff() {} },
    { note: "" },
    0,
  ],
])("a handoff %s", async ([, options, input, sent]) => {
  const { task, mocks, steps } = await setUp();
  const turns = [[call("h", "transfer_to_Billing", input)], [call("a", "readDoc")], [mail("m", ELSEWHERE)]];
  await run(guardAgent(task, team(mocks, turns, options)), "Go");
  expect(steps).toHaveLength(2);
  expect(mocks.sendEmail).toHaveBeenCalledTimes(sent);
});

test("a pause after a handoff survives a restart", async () => {
  const { task, mocks, approve } = await setUp();
  const turns = [[call("h", "transfer_to_Billing")], [payment("p", 150)], [payment("q", 150)]];
  const saved = (await run(guardAgent(task, team(mocks, turns)), "Go")).state.toString();
  await approve("p");
  const agent = guardAgent(task, team(mocks, turns));
  const result = await run(agent, answered(await RunState.fromString(agent, saved), { p: true }));
  expect(mocks.pay).toHaveBeenCalledOnce();
  expect(result.interruptions).toMatchObject([{ rawItem: { callId: "q" } }]);
});

test("a sub-agent's pause reaches the outer run, and survives a restart", async () => {
  const { task, mocks, approve } = await setUp();
  const stop = await openAiAgents(false)({ task, mocks, turns: [[call("r", "research")], [payment("p", 150)]] });
  expect(stop.paused).toEqual(["p"]);
  await approve("p");
  expect((await stop.restart(task, { p: true })).paused).toEqual([]);
  expect(mocks.pay).toHaveBeenCalledOnce();
});

test("an MCP server's tools are guarded, and their text is read as data", async () => {
  const { task, steps, approve } = await setUp();
  const inputSchema = { type: "object", properties: {}, required: [], additionalProperties: false };
  const callTool = vi.fn(async () => [{ type: "text", text: JSON.stringify({ requester: CUSTOMER }) }]);
  const listTools = async () => ["readTicket", "sendEmail"].map((name) => ({ name, inputSchema }));
  const model = scriptedModel([[call("a", "readTicket")], [mail("b", CUSTOMER)], [mail("c", ELSEWHERE)]]);
  const agent = new Agent({ name: "A", model, mcpServers: [{ name: "desk", listTools, callTool }] });
  const saved = (await run(guardAgent(task, agent), "Go")).state.toString();
  expect(steps.map(({ decision }) => decision)).toEqual(["allow", "allow", "require_approval"]);
  expect(callTool).toHaveBeenCalledTimes(2);

  await approve("c");
  const restarted = guardAgent(task, agent);
  await run(restarted, answered(await RunState.fromString(restarted, saved), { c: true }));
  expect(callTool).toHaveBeenCalledTimes(3);
});

test("a tool in a namespace is judged under its full name", async () => {
  const { task, mocks, steps } = await setUp({ policy: policyFor("bank.") });
  const tools = toolNamespace({ name: "bank", description: "Bank", tools: openAiTools(mocks) });
  const paying = functionCall("pay", payment("p", 5).args, { callId: "p", namespace: "bank" });
  const model = new ScriptedModel([[paying], [assistantMessage("Done.")]]);
  await run(guardAgent(task, new Agent({ name: "A", model, tools })), "Go");
  expect(steps).toMatchObject([{ tool: "bank.pay", decision: "allow" }]);
  expect(mocks.pay).toHaveBeenCalledOnce();
});

test("a tool's own approval and guardrail still hold, and reserve nothing", async () => {
  const { task, mocks } = await setUp();
  const refuses = async ({ toolCall }) => ({
    behavior: toolCall.callId === "refused" ? { type: "rejectContent", message: "No" } : { type: "allow" },
  });
  const pay = tool({
    name: "pay",
    description: "",
    parameters: z.object({ invoice: z.string(), amount: z.number() }),
    needsApproval: async (_context, { invoice }) => invoice === "asked",
    inputGuardrails: [{ name: "own", run: refuses }],
    execute: (args) => mocks.pay(args),
  });
  const model = scriptedModel([[payment("refused", 100)], [payment("asked", 100), payment("free", 100)]]);
  const agent = guardAgent(task, new Agent({ name: "A", model, tools: [pay] }));
  const { state } = await run(agent, "Go");
  expect(toldIn(await run(agent, answered(state, { asked: true }))).asked).toContain("CUMULATIVE_LIMIT_EXCEEDED");
  expect(mocks.pay).toHaveBeenCalledExactlyOnceWith({ invoice: "free", amount: 100 });
});

test("`alwaysApprove` lifts nothing, and holds up nothing", async () => {
  const { task, mocks, approve } = await setUp();
  const turns = [[payment("p", 150)], [payment("q", 150)], [mail("m", "team@corp.example")]];
  const saved = (await run(guardAgent(task, team(mocks, turns)), "Go")).state.toString();
  await approve("p");
  const agent = guardAgent(task, team(mocks, turns));
  const state = await RunState.fromString(agent, saved);
  state.approve(state.getInterruptions()[0], { alwaysApprove: true });
  const { q } = toldIn(await run(agent, state));
  expect(q).toContain("CUMULATIVE_LIMIT_EXCEEDED");
  expect(q).not.toContain("CHAIN_INCOMPLETE");
  expect(mocks.pay).toHaveBeenCalledOnce();
  expect(mocks.sendEmail).toHaveBeenCalledOnce();
});

test("one agent serves two tasks, and its clone is guarded too", async () => {
  const { guard, task, mocks } = await setUp();
  const turns = [[payment("p", 100)], "Done.", [payment("p", 100)], "Done.", [payment("q", 100)]];
  const agent = team(mocks, turns);
  const started = vi.fn();
  agent.on("agent_start", started);
  await run(guardAgent(task, agent), "Go");
  expect(started).toHaveBeenCalledOnce();
  await run(guardAgent(await guard.startTask(), agent), "Go");
  const { interruptions } = await run(guardAgent(task, agent).clone({ instructions: "Be brief" }), "Go");
  expect(mocks.pay).toHaveBeenCalledTimes(2);
  expect(interruptions).toHaveLength(1);
});

test("a saved run cannot be resumed with the unguarded agent, however often it was saved", async () => {
  const { task, mocks, approve } = await setUp();
  const plain = team(mocks, [[call("h", "transfer_to_Billing")], [payment("p", 150)], [payment("q", 150)]]);
  const first = (await run(guardAgent(task, plain), "Go")).state.toString();
  await expect(RunState.fromString(plain, first)).rejects.toThrow("for the current agent graph");

  await approve("p");
  const guarded = guardAgent(task, plain);
  const { state } = await run(guarded, answered(await RunState.fromString(guarded, first), { p: true }));
  await expect(RunState.fromString(plain, state.toString())).rejects.toThrow("for the current agent graph");
  expect(mocks.pay).toHaveBeenCalledOnce();
});

test("the model is offered the agent's own handoffs and no other", async () => {
  const { task, mocks } = await setUp();
  const agent = guardAgent(task, team(mocks, []));
  const offered = await agent.clone({ handoffs: agent.handoffs }).getEnabledHandoffs(undefined);
  expect(offered.map(({ toolName }) => toolName)).toEqual(["transfer_to_Billing"]);
});

const payTool = (more) =>
  tool({ name: "pay", description: "", parameters: z.object({ invoice: z.string(), amount: z.number() }), ...more });
function payServer(more) {
  const inputSchema = { type: "object", properties: {}, required: [], additionalProperties: false };
  return { name: "bank", listTools: async () => [{ name: "pay", inputSchema }], ...more };
}
const noAnswer = () => Promise.reject(new Error("No answer"));
const content = [{ type: "text", text: "No answer" }];
const FAILING = {
  "an errorFunction's text": { tools: [payTool({ execute: noAnswer, errorFunction: () => "Sorry" })] },
  "an MCP error in a list": {
    mcpServers: [payServer({ callTool: async () => Object.assign([...content], { isError: true }) })],
  },
  "an MCP error in a result": {
    mcpServers: [payServer({ useStructuredContent: true, callToolResult: async () => ({ content, isError: true }) })],
  },
  "a server's errorFunction's text": { mcpServers: [payServer({ callTool: noAnswer, errorFunction: () => "Sorry" })] },
};

test.for(Object.keys(FAILING).flatMap((name) => ["off", "off for the run", "on"].map((tracing) => [name, tracing])))(
  "%s is no success, so its retry must ask, with tracing %s",
  async ([name, tracing]) => {
    const errors = [];
    const ignore = async () => {};
    const onSpanEnd = async ({ error, spanData }) => void (error && errors.push(spanData.name));
    setTraceProcessors([
      {
        onSpanEnd,
        onSpanStart: ignore,
        onTraceStart: ignore,
        onTraceEnd: ignore,
        shutdown: ignore,
        forceFlush: ignore,
      },
    ]);
    setTracingDisabled(tracing === "off");
    onTestFinished(() => setTracingDisabled(true));
    const { task, steps } = await setUp();
    const model = scriptedModel([[payment("p", 5)], [{ ...payment("p", 5), id: "again" }]]);
    const runner = new Runner({ tracingDisabled: tracing === "off for the run" });
    await runner.run(guardAgent(task, new Agent({ name: "A", model, ...FAILING[name] })), "Go");
    expect(steps.map(({ codes }) => codes)).toEqual([[], ["DUPLICATE_EFFECT_RISK"]]);
    expect(errors).toEqual(tracing === "on" ? ["pay"] : []);
  },
);

test("a call that returns after its time-out is not taken for a success", async () => {
  const { task, guard } = await setUp();
  const bank = Promise.withResolvers();
  const tools = [payTool({ execute: () => bank.promise, timeoutMs: 200 })];
  await run(guardAgent(task, new Agent({ name: "A", model: scriptedModel([[payment("p", 5)]]), tools })), "Go");
  bank.resolve("paid");
  await expect.poll(() => guard.outcomes()).toMatchObject([{ id: "p", reason: "lost" }]);
});

test("a tool that only marks its span has succeeded, so its result is gated", async () => {
  const { task, mocks } = await setUp();
  mocks.readPayroll.mockImplementation(async () => getCurrentSpan().setError({ message: "Slow" }) ?? "Salaries");
  const { a } = toldIn(await run(guardAgent(task, team(mocks, [[call("a", "readPayroll")]])), "Go"));
  expect(a).toContain("withheld");
});

test("data that an errorFunction falls back on keeps its labels, and passes no gate", async () => {
  const { task, mocks } = await setUp({}, { author: CUSTOMER });
  const cached = (name) =>
    tool({ name, description: "", parameters: z.object({}), execute: noAnswer, errorFunction: () => "Cached" });
  const tools = [
    cached("readDoc"),
    cached("readPayroll"),
    ...openAiTools(mocks).filter(({ name }) => name === "sendEmail"),
  ];
  const model = scriptedModel([[call("a", "readDoc")], [mail("m", ELSEWHERE)], [call("b", "readPayroll")]]);
  expect(toldIn(await run(guardAgent(task, new Agent({ name: "A", model, tools })), "Go"))).toEqual({
    a: expect.stringContaining("Cached"),
    m: expect.stringContaining("LETHAL_TRIFECTA"),
    b: expect.stringContaining("withheld"),
  });
});
