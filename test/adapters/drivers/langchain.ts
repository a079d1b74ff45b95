import { Command, END, MemorySaver, MessagesAnnotation, Send, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { createAgent, tool } from "langchain";
import { z } from "zod";
import { scriptedModel } from "../../../examples/langchain/scripted-model.ts";
import { guardMiddleware, guardTools } from "../../../src/adapters/langchain.ts";
import { type Answers, type Driver, type Mocks, type Setting, type Stop, toolsOf } from "../support.ts";

type Build = (setting: Setting, tools, checkpointer?: MemorySaver) => { invoke; stream };

export const langChainTools = (mocks: Mocks) => toolsOf(mocks).map(({ run, ...fields }) => tool(run, fields));

export const agent: Build = ({ task, turns, options }, tools, checkpointer) =>
  createAgent({ model: scriptedModel(turns), tools, checkpointer, middleware: [guardMiddleware(task, options)] });

/** A graph whose ToolNode runs once for each call, or once for all the calls of a response. */
export const graph =
  (fansOut: boolean): Build =>
  ({ task, turns, options }, tools, checkpointer) => {
    const model = scriptedModel(turns);
    function route({ messages }) {
      const calls = messages.at(-1).tool_calls;
      if (calls.length === 0) return END;
      return fansOut ? calls.map((call) => new Send("tools", { messages, lg_tool_call: call })) : "tools";
    }
    return new StateGraph(MessagesAnnotation)
      .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
      .addNode("tools", new ToolNode(guardTools(task, tools, options)))
      .addEdge(START, "model")
      .addConditionalEdges("model", route)
      .addEdge("tools", "model")
      .compile({ checkpointer });
  };

async function go(setting: Setting, build: Build, streams: boolean, saver: MemorySaver, input): Promise<Stop> {
  const tools = langChainTools(setting.mocks);
  const research = tool(async () => (await build(setting, tools).invoke({ messages: "Look" })).messages.at(-1).text, {
    name: "research",
    schema: z.object({}),
  });
  const runnable = build(setting, [...tools, research], saver);
  const config = { configurable: { thread_id: "thread" } };
  if (!streams) await runnable.invoke(input, config);
  else for await (const _chunk of await runnable.stream(input, { ...config, streamMode: ["messages", "updates"] }));

  const { values, tasks } = await runnable.getState(config);
  const interrupts = tasks.flatMap(({ interrupts }) => interrupts);
  const results = values.messages.filter(({ type }) => type === "tool");
  function command(answers: Answers) {
    const answerTo = ({ id, value }) => [id, { type: answers[value.tool_call_id] ? "approve" : "reject" }];
    return new Command({ resume: Object.fromEntries(interrupts.map(answerTo)) });
  }
  return {
    told: Object.fromEntries(results.map(({ tool_call_id, text }) => [tool_call_id, text])),
    paused: interrupts.map(({ value }) => value.tool_call_id),
    resume: (answers) => go(setting, build, streams, saver, command(answers)),
    chat: (task) => go({ ...setting, task }, build, streams, saver, { messages: "Go on" }),
    restart(task, answers) {
      const copy = Object.assign(new MemorySaver(), structuredClone({ storage: saver.storage, writes: saver.writes }));
      return go({ ...setting, task }, build, streams, copy, command(answers));
    },
  };
}

export const langChain =
  (build: Build, streams = false): Driver =>
  (setting) =>
    go(setting, build, streams, new MemorySaver(), { messages: "Go" });
