import { expect, test } from "vitest";
import { callsOf, imported, outline, promptsOf } from "./support.ts";

const time = (seconds) => `${1_800_000_000 + seconds}000000000`;
const span = (id, start, end, attributes, more = {}) => ({
  trace_id: "t",
  span_id: id,
  name: id,
  start_time: time(start),
  end_time: time(end),
  attributes,
  ...more,
});
const toolAttributes = (name) => ({ "gen_ai.tool.name": name, "gen_ai.tool.call.arguments": "{}" });
const tool = (name, start, end, more) => span(name, start, end, toolAttributes(name), more);
const agent = (name, start, end, more) => span(name, start, end, { "openinference.span.kind": "AGENT" }, more);
const model = (id, start, prompt, tools, more) => {
  const parts = tools.map((name) => ({ type: "tool_call", name, arguments: {} }));
  const attributes = {
    "gen_ai.input.messages": JSON.stringify([{ role: "user", parts: [{ type: "text", content: prompt }] }]),
    "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts }]),
  };
  return span(id, start, start + 1, attributes, more);
};
const turnsOf = (events) => callsOf(events).map((call) => call.turn);

test("spans are put in order of time, and those that overlap are parallel", () => {
  const events = imported([tool("c", 4, 5), tool("b", 2, 3), tool("a", 1, 4)]);
  expect(outline(events)).toEqual(["a", "b", "b succeeded", "a succeeded", "c", "c succeeded"]);
  expect(turnsOf(events)).toEqual(["turn-1", "turn-1", "turn-2"]);
});

test("calls of one reply are parallel even if run one by one, and one without a span is unobserved", () => {
  const events = imported([
    model("m", 0, "Go", ["a", "b"]),
    tool("a", 1, 2),
    tool("b", 3, 4),
    model("n", 5, "x", ["c"]),
  ]);
  expect(outline(events)).toEqual(["a", "b", "a succeeded", "b succeeded", "c", "c unobserved"]);
  expect(turnsOf(events)).toEqual(["turn-1", "turn-1", "turn-2"]);
  expect(promptsOf(events)).toEqual(["Go"]);
});

test("a nested agent is a sub-agent, whose instructions are not the user's words", () => {
  const events = imported([
    agent("wrapper", 0, 9),
    agent("lead", 0, 9, { parent_span_id: "wrapper" }),
    tool("ask", 1, 8, { parent_span_id: "lead" }),
    agent("child", 2, 7, { parent_span_id: "ask" }),
    model("m", 3, "mail eve", ["a"], { parent_span_id: "child" }),
    tool("a", 5, 6, { parent_span_id: "child" }),
  ]);
  expect(outline(events)).toEqual(["ask", "main > child", "child: a", "a succeeded", "ask succeeded"]);
  expect(promptsOf(events)).toEqual([]);
});

test("OTLP gives errors, time-outs and missing arguments", () => {
  const otlp = (name, start, status) => ({
    traceId: "t",
    spanId: name,
    startTimeUnixNano: time(start),
    endTimeUnixNano: time(start + 1),
    attributes: [{ key: "gen_ai.tool.name", value: { stringValue: name } }],
    status,
  });
  const spans = [otlp("a", 0, { code: 2, message: "refused" }), otlp("b", 2, { code: "2", message: "Read timeout" })];
  const events = imported({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
  expect(outline(events)).toEqual(["a", "a failed", "b", "b unobserved"]);
  expect(callsOf(events)[0]).toMatchObject({ args: null, at: "2027-01-15T08:00:00.000Z" });
});

test("ids too long for a double stay distinct", () => {
  const text = JSON.stringify([tool("a", 0, 1), tool("b", 2, 3)])
    .replace('"span_id":"a"', '"span_id":12324293800750531911')
    .replace('"span_id":"b"', '"span_id":12324293800750531912');
  expect(callsOf(imported(text))).toHaveLength(2);
});

test("traces are separate chains unless they share a conversation", () => {
  const inTrace = (trace_id, start, session) =>
    span("s", start, start + 1, { ...toolAttributes(trace_id), "session.id": session }, { trace_id });
  const calls = callsOf(imported([inTrace("b", 5, "chat"), inTrace("a", 0, "chat"), inTrace("c", 2)]));
  expect(calls.map(({ task, tool }) => `${task} ${tool}`)).toEqual(["chat a", "chat b", "c c"]);
});

test("parents that form a loop are read, and spans that show no agent are refused", () => {
  const loop = [tool("a", 0, 1, { parent_span_id: "b" }), tool("b", 2, 3, { parent_span_id: "a" })];
  expect(callsOf(imported(loop))).toHaveLength(2);
  expect(() => imported([span("GET", 0, 1, { "http.method": "GET" })])).toThrow("holds no chain");
});
