import { generateText, isStepCount, streamText, ToolLoopAgent, tool, toolSearch } from "ai";
import { expect, test } from "vitest";
import { z } from "zod";
import { scriptedModel } from "../../examples/ai-sdk/scripted-model.ts";
import { guardTools } from "../../src/adapters/ai-sdk.ts";
import { NoEffectError } from "../../src/index.ts";
import { aiSdk, aiTools } from "./drivers/ai-sdk.ts";
import { call, mail, payment, setUp } from "./support.ts";

const script = (...turns) => ({ model: scriptedModel(turns), stopWhen: isStepCount(9) });
const inputSchema = z.object({});

test("tools that the SDK would not run itself are refused at set-up", async () => {
  const { task } = await setUp();
  const search = { type: "provider", id: "some.web_search", args: {}, isProviderExecuted: true, inputSchema };
  expect(() => guardTools(task, { search })).toThrow("search cannot be guarded: the provider runs it");
  expect(() => guardTools(task, { confirm: tool({ inputSchema }) })).toThrow("confirm cannot be guarded");
});

test("a client that sends an approved call twice, or changes it, gets one payment", async () => {
  const { task, mocks, approve } = await setUp();
  const stop = await aiSdk(false)({ task, mocks, turns: [[payment("p", 150)]] });
  await approve("p");
  const changed = { type: "tool-call", toolCallId: "p", toolName: "pay", input: { invoice: "p", amount: 900 } };
  const messages = [
    { role: "assistant", content: [changed, { type: "tool-approval-request", approvalId: "x", toolCallId: "p" }] },
    { role: "tool", content: [{ type: "tool-approval-response", approvalId: "x", approved: true }] },
  ];
  await generateText({ ...script(), messages, ...guardTools(task, aiTools(mocks)) });
  await Promise.all([stop.resume({ p: true }), stop.resume({ p: true })]);
  expect((await stop.resume({ p: true })).told.p).toContain("Do not repeat it");
  expect(mocks.pay).toHaveBeenCalledExactlyOnceWith({ invoice: "p", amount: 150 });
});

test("the tools are guarded even if `toolApproval` is left out", async () => {
  const { task, mocks } = await setUp();
  const { tools } = guardTools(task, aiTools(mocks));
  await new ToolLoopAgent({ ...script([payment("p", 150), payment("q", 5)]), tools }).generate({ prompt: "Go" });
  expect(mocks.pay).toHaveBeenCalledExactlyOnceWith({ invoice: "q", amount: 5 });
});

test("the application's own approval rules still hold, and reserve nothing", async () => {
  const { task, mocks, steps } = await setUp();
  const tools = aiTools(mocks);
  tools.sendEmail.needsApproval = true;
  const guarded = guardTools(task, tools, { toolApproval: { pay: () => "denied" } });
  const turn = [payment("p", 5), mail("m", "team@corp.example")];
  const { content } = await generateText({ ...script(turn), prompt: "Go", ...guarded });
  const asked = content.filter(({ type, isAutomatic }) => type === "tool-approval-request" && !isAutomatic);
  expect(asked).toMatchObject([{ toolCall: { toolCallId: "m" } }]);
  expect(mocks.pay).not.toHaveBeenCalled();
  expect(steps).toEqual([]);
});

test("a tool that streams keeps its parts, and its last one is recorded", async () => {
  const { task, mocks, steps } = await setUp();
  async function* execute() {
    yield "Looking";
    yield { requester: "asker@client.example", text: "Hello" };
  }
  const guarded = guardTools(task, { ...aiTools(mocks), readTicket: tool({ inputSchema, execute }) });
  const turns = script([call("a", "readTicket")], [mail("m", "asker@client.example")]);
  const parts = await Array.fromAsync(streamText({ ...turns, prompt: "Go", ...guarded }).stream);
  expect(parts.find(({ preliminary }) => preliminary).output).toBe("Looking");
  expect(steps.map(({ decision }) => decision)).toEqual(["allow", "allow"]);
});

test("a NoEffectError frees the reservation", async () => {
  const { task, mocks } = await setUp();
  mocks.pay.mockRejectedValueOnce(new NoEffectError("Card declined"));
  const { told } = await aiSdk(false)({ task, mocks, turns: [[payment("p", 60)], [payment("q", 60)]] });
  expect(told).toEqual({ p: expect.stringContaining("Card declined"), q: expect.stringContaining("paid") });
});

test("calls of one response do not see each other's results", async () => {
  const { task, mocks } = await setUp();
  const turn = [call("a", "readTicket"), call("b", "readDoc"), mail("m", "other@client.example")];
  await aiSdk(false)({ task, mocks, turns: [turn] });
  expect(mocks.sendEmail).toHaveBeenCalledOnce();
});

test.for(["added", "put back"])("a tool that is %s behind the guard's back does not run", async (how) => {
  const { task, mocks } = await setUp();
  const { pay, ...others } = aiTools(mocks);
  const guarded = guardTools(task, how === "added" ? others : { pay, ...others });
  const settings = { prompt: "Go", ...guarded, tools: { ...guarded.tools, pay } };
  await expect(generateText({ ...script([payment("p", 5)]), ...settings })).rejects.toThrow("pay is not guarded");
  await streamText({ ...script([payment("q", 5)]), ...settings }).consumeStream({ onError() {} });
  expect(mocks.pay).not.toHaveBeenCalled();
});

test("sets that are guarded apart can be merged, but none can be guarded twice", async () => {
  const { task, mocks } = await setUp();
  const { pay, ...others } = aiTools(mocks);
  const [one, other] = [guardTools(task, others), guardTools(task, { pay })];
  const tools = { ...one.tools, ...other.tools };
  const { content } = await generateText({ ...script([payment("p", 150)]), prompt: "Go", ...one, tools });
  expect(content.at(-1).type).toBe("tool-approval-request");
  expect(() => guardTools(task, tools)).toThrow("readTicket is guarded already");
});

test("an excepted tool and the SDK's tool search are not judged", async () => {
  const { task, mocks, steps } = await setUp();
  const tools = { ...aiTools(mocks), find: toolSearch(), askUser: tool({ inputSchema }) };
  tools.pay.deferLoading = true;
  const turns = script([call("f", "find", { query: "pay" })], [payment("p", 5)], [call("a", "askUser")]);
  const { toolCalls } = await generateText({
    ...turns,
    prompt: "Go",
    ...guardTools(task, tools, { except: ["askUser"] }),
  });
  expect(toolCalls.at(-1).toolName).toBe("askUser");
  expect(steps).toMatchObject([{ id: "p", decision: "allow" }]);
});

test("the application's rules may be one function, and a tool's rule gets its parsed context", async () => {
  const { task, mocks } = await setUp();
  const tools = aiTools(mocks);
  await generateText({
    ...script([payment("p", 5)]),
    prompt: "Go",
    ...guardTools(task, tools, { toolApproval: () => "denied" }),
  });
  tools.pay.contextSchema = z.object({ asks: z.boolean().default(true) });
  tools.pay.needsApproval = (_input, { context }) => context.asks;
  await generateText({
    ...script([payment("q", 5)]),
    prompt: "Go",
    toolsContext: { pay: {} },
    ...guardTools(task, tools),
  });
  expect(mocks.pay).not.toHaveBeenCalled();
});

test.for([
  ["withheld", undefined, []],
  ["released", { decision: "approve", by: { name: "reviewer", groups: ["hr"] } }, ["Salaries", "Salaries"]],
])("a client is streamed no part of a gated result before it is %s", async ([, review, outputs]) => {
  const { task } = await setUp();
  async function* execute() {
    yield "Salar";
    yield "Salaries";
  }
  const guarded = guardTools(task, { readPayroll: tool({ inputSchema, execute }) }, { ask: () => review });
  const parts = await Array.fromAsync(
    streamText({ ...script([call("a", "readPayroll")]), prompt: "Go", ...guarded }).stream,
  );
  expect(parts.filter(({ type }) => type === "tool-result").map(({ output }) => output)).toEqual(outputs);
});
