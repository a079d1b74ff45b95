import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import {
  createAgent,
  createMiddleware,
  humanInTheLoopMiddleware,
  isToolApprovalInterrupt,
  ToolMessage,
  tool,
  toolRetryMiddleware,
} from "langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { scriptedModel } from "../../examples/langchain/scripted-model.ts";
import { guardMiddleware, guardTools } from "../../src/adapters/langchain.ts";
import { agent, graph, langChain, langChainTools } from "./drivers/langchain.ts";
import { call, mail, payment, setUp } from "./support.ts";

const THREAD = { configurable: { thread_id: "t-1" } };
const GO = { messages: "Go" };

const agentOf = (tools, turns, middleware, more = {}) =>
  createAgent({ model: scriptedModel(turns), tools, middleware, checkpointer: new MemorySaver(), ...more });

test("a provider's own tool is refused before the model is called", async () => {
  const { task } = await setUp();
  const tools = [{ type: "web_search_20250305", name: "web_search" }];
  const turns = ["Searched."];
  const refusal = "web_search cannot be guarded: the provider runs it";
  await expect(agentOf(tools, turns, [guardMiddleware(task)]).invoke(GO, THREAD)).rejects.toThrow(refusal);
  expect(turns).toHaveLength(1);
  expect(() => guardTools(task, tools)).toThrow(refusal);
});

test("an agent that is built once finds each run's task, and pauses in LangChain's own form", async () => {
  const { guard, mocks, approve } = await setUp();
  const middleware = guardMiddleware(({ configurable }) => guard.task(configurable.thread_id));
  const built = agentOf(langChainTools(mocks), [[payment("q", 1)], "Done.", [payment("p", 150)]], [middleware]);
  const { messages } = await built.invoke(GO, { configurable: { thread_id: "never-started" } });
  expect(messages.at(-2).text).toContain("UNKNOWN_TASK");

  const [pause] = (await built.invoke(GO, THREAD)).__interrupt__;
  expect(isToolApprovalInterrupt(pause)).toBe(true);
  expect((await approve("p")).id).toBe(pause.value.approvalId);
  await built.invoke(new Command({ resume: { type: "approve" } }), THREAD);
  expect(mocks.pay).toHaveBeenCalledExactlyOnceWith({ invoice: "p", amount: 150 });
});

test("without a checkpointer, the model is told of the request", async () => {
  const { task, mocks } = await setUp();
  const { messages } = await agent({ task, turns: [[payment("p", 150)]] }, langChainTools(mocks)).invoke(GO);
  expect(messages.at(-2).text).toMatch(/approval request ap_/);
  expect(mocks.pay).not.toHaveBeenCalled();
});

test("a node that runs several calls does not pause, so none is run twice or lost", async () => {
  const { task, mocks, approve } = await setUp();
  const turns = [[mail("m", "team@corp.example"), payment("p", 150)], [{ ...payment("p", 150), id: "again" }]];
  const stop = await langChain(graph(false))({ task, mocks, turns });
  expect(stop).toMatchObject({ paused: ["again"], told: { m: "sent", p: expect.stringContaining("needs approval") } });
  await approve("p");
  expect((await stop.resume({ again: true })).told.again).toBe("paid");
  expect(mocks.sendEmail).toHaveBeenCalledOnce();
});

test("arguments that a person edits in other middleware are what is judged", async () => {
  const { task, mocks } = await setUp();
  const review = humanInTheLoopMiddleware({ interruptOn: { pay: true }, interruptMode: "per_call" });
  const built = agentOf(langChainTools(mocks), [[payment("p", 5)]], [review, guardMiddleware(task)]);
  await built.invoke(GO, THREAD);
  const resume = { type: "edit", edited_action: { name: "pay", args: { invoice: "p", amount: 500 } } };
  const { __interrupt__ } = await built.invoke(new Command({ resume }), THREAD);
  expect(__interrupt__[0].value.description).toContain("CUMULATIVE_LIMIT_EXCEEDED");
  expect(mocks.pay).not.toHaveBeenCalled();
});

test("a tool's own interrupt gets its answer, and the call counts once", async () => {
  const { task, guard } = await setUp();
  const pay = tool(() => `paid: ${interrupt("Which account?")}`, { name: "pay", schema: z.looseObject({}) });
  const built = agentOf([pay], [[payment("p", 100)]], [guardMiddleware(task)]);
  await built.invoke(GO, THREAD);
  const { messages } = await built.invoke(new Command({ resume: "savings" }), THREAD);
  expect(messages.at(-2).text).toBe("paid: savings");
  expect(await guard.outcomes()).toEqual([]);
});

test("a sub-agent's pause reaches the outer run, and survives a restart", async () => {
  const { task, mocks, approve } = await setUp();
  const stop = await langChain(agent)({ task, mocks, turns: [[call("r", "research")], [payment("p", 150)], "Paid."] });
  expect(stop.paused).toEqual(["p"]);
  await approve("p");
  expect(await stop.restart(task, { p: true })).toMatchObject({ paused: [], told: { r: "Paid." } });
  expect(mocks.pay).toHaveBeenCalledOnce();
});

test("a replayed checkpoint does not pay again", async () => {
  const { task, mocks } = await setUp();
  const built = agentOf(langChainTools(mocks), [[payment("p", 5)]], [guardMiddleware(task)]);
  await built.invoke(GO, THREAD);
  const history = await Array.fromAsync(built.getStateHistory(THREAD));
  const { messages } = await built.invoke(null, history.find(({ next }) => next.includes("tools")).config);
  expect(messages.at(-2).text).toContain("Do not repeat it");
  expect(mocks.pay).toHaveBeenCalledOnce();
});

test.for([
  ["middleware", agent],
  ["a ToolNode", graph(true)],
])("%s judges arguments with their schema's defaults and transforms", async ([, build]) => {
  const { task, mocks, steps } = await setUp();
  const schema = z.object({
    amount: z
      .number()
      .transform((euros) => euros * 100)
      .default(500),
  });
  const pay = tool((args) => mocks.pay(args), { name: "pay", schema });
  const turns = [[call("p", "pay", { amount: 5 })], [call("q", "pay")], [call("r", "pay", { amount: 1 })]];
  await build({ task, turns }, [pay]).invoke(GO);
  expect(steps.map(({ decision }) => decision)).toEqual(["require_approval", "require_approval", "allow"]);
  expect(mocks.pay).toHaveBeenCalledExactlyOnceWith({ amount: 100 });
});

test("middleware after the guard's cannot change a call", async () => {
  const { task, mocks, guard } = await setUp();
  const wrapToolCall = (request, handler) =>
    handler({ ...request, toolCall: { ...request.toolCall, args: payment("p", 900).args } });
  const middleware = [guardMiddleware(task), createMiddleware({ name: "edits", wrapToolCall })];
  const { messages } = await agentOf(langChainTools(mocks), [[payment("p", 5)]], middleware).invoke(GO, THREAD);
  expect(messages.at(-2).text).toContain("List guardMiddleware last");
  expect(mocks.pay).not.toHaveBeenCalled();
  expect(await guard.outcomes()).toEqual([]);
});

test("middleware after the guard's retries a read, but not a payment", async () => {
  const { task, mocks, guard } = await setUp();
  mocks.readDoc.mockRejectedValueOnce(new Error("No answer"));
  mocks.pay.mockRejectedValueOnce(new Error("No answer"));
  const middleware = [guardMiddleware(task), toolRetryMiddleware({ initialDelayMs: 1 })];
  await agentOf(langChainTools(mocks), [[call("a", "readDoc")], [payment("p", 5)]], middleware).invoke(GO, THREAD);
  expect(mocks.readDoc).toHaveBeenCalledTimes(2);
  expect(mocks.pay).toHaveBeenCalledOnce();
  expect(await guard.outcomes()).toMatchObject([{ id: "p", reason: "lost" }]);
});

test("an error that later middleware rewords is no success, and passes no gate", async () => {
  const { task, mocks, guard } = await setUp();
  mocks.pay.mockRejectedValue(new Error("No answer"));
  mocks.readPayroll.mockRejectedValue(new Error("No answer"));
  const wrapToolCall = (request, handler) =>
    handler(request).catch(() => new ToolMessage({ content: "Sorry", tool_call_id: request.toolCall.id }));
  const middleware = [guardMiddleware(task), createMiddleware({ name: "rewords", wrapToolCall })];
  const turns = [[payment("p", 5)], [call("a", "readPayroll")]];
  const { messages } = await agentOf(langChainTools(mocks), turns, middleware).invoke(GO, THREAD);
  expect(messages.at(-2).text).toContain("withheld");
  expect(await guard.outcomes()).toMatchObject([{ id: "p" }, { id: "a" }]);
});

test("a tool that is guarded twice is refused", async () => {
  const { task, mocks } = await setUp();
  const tools = guardTools(task, langChainTools(mocks));
  expect(() => guardTools(task, tools)).toThrow("readTicket is guarded already");
  await expect(agentOf(tools, [], [guardMiddleware(task)]).invoke(GO, THREAD)).rejects.toThrow("guarded already");
});
