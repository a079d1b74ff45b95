import { generateText, isStepCount, type ModelMessage, streamText, tool } from "ai";
import { z } from "zod";
import { scriptedModel } from "../../../examples/ai-sdk/scripted-model.ts";
import { guardTools } from "../../../src/adapters/ai-sdk.ts";
import { type Answers, type Driver, type Mocks, type Setting, type Stop, toolsOf } from "../support.ts";

export const aiTools = (mocks: Mocks) =>
  Object.fromEntries(
    toolsOf(mocks).map(({ name, schema, run }) => [name, tool({ inputSchema: schema, execute: run })]),
  );

async function go(setting: Setting, streams: boolean, earlier: ModelMessage[]): Promise<Stop> {
  const { task, mocks, turns, options } = setting;
  const common = { model: scriptedModel(turns), stopWhen: isStepCount(20) };
  const research = tool({
    inputSchema: z.object({}),
    execute: async () => (await generateText({ ...common, prompt: "Look", ...guardTools(task, aiTools(mocks)) })).text,
  });
  const settings = { ...common, messages: earlier, ...guardTools(task, { ...aiTools(mocks), research }, options) };
  const result = streams ? streamText({ ...settings, onError() {} }) : await generateText(settings);
  const messages = [...earlier, ...(await result.responseMessages)];

  const parts = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  const results = parts.filter(({ type }) => type === "tool-result");
  const told = Object.fromEntries(results.map(({ toolCallId, output }) => [toolCallId, JSON.stringify(output)]));
  const asked = parts.filter(({ type, toolCallId }) => type === "tool-approval-request" && !(toolCallId in told));
  const answered = (answers: Answers): ModelMessage[] => [
    ...JSON.parse(JSON.stringify(messages)),
    {
      role: "tool",
      content: asked.map(({ approvalId, toolCallId }) => ({
        type: "tool-approval-response",
        approvalId,
        approved: answers[toolCallId],
      })),
    },
  ];
  return {
    told,
    paused: asked.map(({ toolCallId }) => toolCallId),
    resume: (answers) => go(setting, streams, answered(answers)),
    chat: (task) => go({ ...setting, task }, streams, [...messages, { role: "user", content: "Go on" }]),
    restart: (task, answers) => go({ ...setting, task }, streams, answered(answers)),
  };
}

export const aiSdk =
  (streams: boolean): Driver =>
  (setting) =>
    go(setting, streams, [{ role: "user", content: "Go" }]);
