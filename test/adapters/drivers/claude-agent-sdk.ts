import { spawn } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { createSdkMcpServer, type Options, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { expect, onTestFinished } from "vitest";
import { guardOptions } from "../../../src/adapters/claude-agent-sdk.ts";
import { scriptedClaude } from "../../support/scripted-claude.ts";
import { type Driver, type Setting, type Stop, toolsOf } from "../support.ts";

const SUB_AGENT = { description: "Look", prompt: "Look", subagent_type: "general-purpose", run_in_background: false };

function named(call) {
  if (call.tool === "research") return { ...call, tool: "Agent", args: SUB_AGENT };
  return /^[A-Z]/.test(call.tool) ? call : { ...call, tool: `mcp__app__${call.tool}` };
}

/** The real program, confined to a scripted model on loopback. */
export async function claude({ mocks, turns, options: callOptions }: Setting) {
  const model = await scriptedClaude(turns.map((turn) => (Array.isArray(turn) ? turn.map(named) : turn)));
  onTestFinished(model.close);
  const tools = toolsOf(mocks).map(({ name, schema, run }) =>
    tool(name, name, schema.shape, async (args) => ({
      content: [{ type: "text", text: JSON.stringify(await run(args)) }],
    })),
  );
  async function run(task, more: Options = {}, prompt = "Go") {
    const options = {
      env: model.env,
      cwd: model.cwd,
      mcpServers: { app: createSdkMcpServer({ name: "app", tools }) },
      tools: ["Agent", "Read"],
      allowedTools: ["mcp__app", "Agent", "Read"],
      settingSources: [],
      ...more,
    };
    await Array.fromAsync(query({ prompt, options: guardOptions(task, options, callOptions) }));
    return Object.fromEntries(model.results);
  }
  return { model, run };
}

/** The pause is a `canUseTool` that has not answered yet. The program asks about one call at a time. */
export const claudeAgentSdk: Driver = async (setting) => {
  const { model, run } = await claude(setting);
  const sessionId = crypto.randomUUID();
  let program: ReturnType<typeof spawn>;
  const spawnClaudeCodeProcess = ({ command, args, cwd, env }) => (program = spawn(command, args, { cwd, env }));
  let asked = Promise.withResolvers();
  // The SDK has questions of its own, which are waved through.
  const canUseTool = async (tool, args, { toolUseID: id, requestId }) =>
    requestId.startsWith("ap_")
      ? new Promise((answer) => asked.resolve({ id, tool, args, answer }))
      : { behavior: "allow" };
  const options = { canUseTool, allowedTools: [], sessionId, spawnClaudeCodeProcess, includePartialMessages: true };
  const ended = run(setting.task, options);
  function kill() {
    program?.kill("SIGKILL");
    return ended.catch(() => undefined);
  }
  onTestFinished(kill);
  const transcript = () =>
    globSync(`${model.home}/.claude/projects/*/*.jsonl`)
      .map((file) => readFileSync(file))
      .join();

  async function next(): Promise<Stop> {
    const question = await Promise.race([asked.promise, ended.then(() => undefined)]);
    asked = Promise.withResolvers();
    return {
      told: Object.fromEntries(model.results),
      paused: question ? [question.id] : [],
      resume(answers) {
        question.answer(answers[question.id] ? { behavior: "allow" } : { behavior: "deny", message: "Declined" });
        return next();
      },
      chat: async (task) => ({ paused: [], told: await run(task, { resume: sessionId }) }),
      // The question dies with the process. The session is resumed, and the model makes the call again.
      async restart(task) {
        await expect.poll(transcript, { timeout: 20_000 }).toContain("tool_result");
        await kill();
        model.turns.unshift([{ tool: question.tool, args: question.args }]);
        return { paused: [], told: await run(task, { resume: sessionId }) };
      },
    };
  }
  return next();
};
