import { Agent, RunState, run, tool, user } from "@openai/agents-core";
import { scriptedModel } from "../../../examples/openai-agents/scripted-model.ts";
import { guardAgent } from "../../../src/adapters/openai-agents.ts";
import { type Answers, type Driver, type Mocks, type Setting, type Stop, toolsOf } from "../support.ts";

export const openAiTools = (mocks: Mocks) =>
  toolsOf(mocks).map(({ schema, run, ...named }) => tool({ ...named, parameters: schema, execute: run }));

function agentFor({ task, mocks, turns, options }: Setting) {
  const common = { model: scriptedModel(turns), tools: openAiTools(mocks) };
  const research = guardAgent(task, new Agent({ ...common, name: "Research" })).asTool({ toolName: "research" });
  return guardAgent(task, new Agent({ ...common, name: "Main", tools: [...common.tools, research] }), options);
}

export function answered(state, answers: Answers) {
  for (const item of state.getInterruptions()) state[answers[item.rawItem.callId] ? "approve" : "reject"](item);
  return state;
}

export function toldIn({ history }) {
  const results = history.filter(({ type }) => type === "function_call_result");
  return Object.fromEntries(results.map(({ callId, output }) => [callId, JSON.stringify(output)]));
}

async function go(setting: Setting, stream: boolean, agent, input): Promise<Stop> {
  const result = await run(agent, input, { stream, maxTurns: 20 });
  if (stream) for await (const _event of result);
  return {
    told: toldIn(result),
    paused: result.interruptions.map(({ rawItem }) => rawItem.callId),
    resume: (answers) => go(setting, stream, agent, answered(result.state, answers)),
    chat: (task) => go(setting, stream, agentFor({ ...setting, task }), [...result.history, user("Go on")]),
    async restart(task, answers) {
      const fresh = agentFor({ ...setting, task });
      return go(setting, stream, fresh, answered(await RunState.fromString(fresh, result.state.toString()), answers));
    },
  };
}

export const openAiAgents =
  (streams: boolean): Driver =>
  (setting) => {
    for (const call of setting.turns.flat()) if (call.tool === "research") call.args = { input: "Look" };
    return go(setting, streams, agentFor(setting), "Go");
  };
