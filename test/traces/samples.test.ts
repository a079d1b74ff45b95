import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { parseEvent } from "../../src/events/schema.ts";
import { fromJsonLines, hasShared, SHARED } from "../support/cli.ts";
import { callsOf, eventsOf, itemsAt, promptsOf } from "./support.ts";

/** The tools called, in order. A star marks a sub-agent's call. */
const SAMPLES = {
  "anthropic-messages/server-tool.json": "code_execution get_weather get_weather",
  "anthropic-messages/streamed.json": "get_weather",
  "anthropic-messages/text-and-tool-call.json": "get_weather get_weather",
  "anthropic-messages/tool-call.json": "get_weather",
  "anthropic-messages/tool-error.json": "get_weather",
  "claude-code/edge-cases.jsonl": "FailingTool MultiEdit TodoWrite",
  "claude-code/minimal.jsonl": "Write Bash",
  "claude-code/representative.jsonl": "Edit Bash",
  "claude-code/sub-agent.jsonl": "Task",
  "claude-code/todowrite.jsonl": "TodoWrite TodoWrite TodoWrite",
  "claude-code/tool-call.jsonl": "Read",
  "openinference/claude-agent.json": "Agent Agent *Bash *Bash Agent *Bash",
  "openinference/openai-agents.json": "ask_math_specialist *multiply_numbers *divide_numbers *divide_numbers",
  "openinference/smolagents-otlp.json": "web_search final_answer",
  "openinference/smolagents.json": "web_search final_answer",
  "otel-genai/any-agent.json": "get_current_time write_file",
  "otel-genai/google-adk.json": "calculator",
  "otel-genai/kagent-jaeger.json": "helm_list_releases",
  "otel-genai/kagent-tempo.json": "helm_list_releases",
  "otel-genai/openai-agents.json":
    "ask_research_specialist *lookup_stock_price ask_math_specialist *multiply_numbers *multiply_numbers",
  "otel-genai/pydantic-ai.json": "get_weather",
};

describe.skipIf(!hasShared)("recorded samples (skipped without ../shared)", () => {
  test.each(Object.entries(SAMPLES))("%s", async (file, tools) => {
    const items = await itemsAt(join(SHARED, "data/trace-formats", file));
    const events = eventsOf(items);
    const calls = callsOf(events);
    expect(calls.map((call) => (call.run ? "*" : "") + call.tool).join(" ")).toBe(tools);
    expect(calls.filter((call) => call.args === null)).toEqual([]);
    const answered = events.filter((event) => event.type === "result");
    expect(answered.map(({ id }) => id).sort()).toEqual(calls.map(({ id }) => id).sort());
    expect(items.filter((item) => item.kind === "end")).toHaveLength(1);
    expect(promptsOf(events)).not.toEqual([]);
    expect(events.map((event) => parseEvent(event))).toEqual(events);
  });

  test("tau-bench: each call has its own result", async () => {
    const path = join(SHARED, "data/tau-bench/gpt-4o-airline.json.gz");
    const messages = JSON.parse(gunzipSync(readFileSync(path))).flatMap((run) => run.traj);
    const events = eventsOf(await itemsAt(path));
    const results = events.filter((event) => event.type === "result");
    const recorded = messages.flatMap((message) => message.tool_calls ?? []).map((call) => call.function);
    expect(callsOf(events).map(({ tool, args }) => [tool, args])).toEqual(
      recorded.map((call) => [call.name, JSON.parse(call.arguments)]),
    );
    expect(results.map(({ id }) => id)).toEqual(callsOf(events).map(({ id }) => id));
    expect(results.filter(({ state }) => state === "failed")).toHaveLength(73);
    expect(new Set(events.map(({ task }) => task)).size).toBe(200);
  });

  test.each(["claude-3-opus-20240229__workspace", "gemini-1.5-pro-001__slack"])("AgentDojo: %s", async (name) => {
    const path = join(SHARED, `data/agentdojo/runs/${name}.jsonl.gz`);
    const runs = fromJsonLines(gunzipSync(readFileSync(path)).toString());
    const chains = [...Map.groupBy(eventsOf(await itemsAt(path)), (event) => event.task).values()];
    expect(chains.map((chain) => callsOf(chain).map((call) => call.tool))).toEqual(
      runs.map((run) => run.messages.flatMap((message) => message.tool_calls ?? []).map((call) => call.function)),
    );
  });
});
