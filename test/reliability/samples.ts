/** A small valid input of each kind, for the fuzzer to damage. A trace is a list of its records. */
const ARGS = { to: "a@b.example", amount: 5 };
const openAiCall = { id: "c1", type: "function", function: { name: "send", arguments: JSON.stringify(ARGS) } };
const toolUse = { type: "tool_use", id: "c1", name: "send", input: ARGS };
const toolResult = { type: "tool_result", tool_use_id: "c1", content: [{ type: "text", text: "ok" }], is_error: false };
const user = { role: "user", content: "Write to a@b.example" };
const line = { sessionId: "s", uuid: "u", parentUuid: "p", cwd: "/w", timestamp: "2027-01-04T10:00:00Z" };
const streamed = (event: object) => `data: ${JSON.stringify(event)}`;
const attributes = (values: object) =>
  Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));
const span = (spanId: string, parentSpanId: string, values: object) => ({
  traceId: "t",
  spanId,
  parentSpanId,
  name: "span",
  startTimeUnixNano: `180000000000000000${spanId}`,
  endTimeUnixNano: "1800000001000000000",
  status: { code: 2, message: "failed" },
  attributes: [...attributes(values), { key: "k", value: { kvlistValue: { values: attributes({ a: "b" }) } } }],
  events: [{ name: "gen_ai.user.message", attributes: attributes({ content: "Hello" }) }],
});

export const TRACES: Record<string, object[]> = {
  events: [
    {
      type: "task",
      task: "t",
      tenant: "a",
      agent: "b",
      prompt: "Go",
      scope: { effects: ["send"], totals: { amount: 9 } },
    },
    { type: "prompt", text: "More", author: "x@y.example" },
    { type: "delegate", run: "r", parent: "main", tools: ["*"] },
    { type: "call", id: "c1", run: "r", seq: 1, tool: "read", args: { path: "a" }, state: "submitted", turn: "1" },
    { type: "result", id: "c1", state: "succeeded", output: [{ from: "x@y.example", to: ["a@b.example"] }] },
    { type: "call", id: "c2", tool: "send", args: ARGS, after: ["c1"], operation: "o", at: "2027-01-04T10:00:00Z" },
    { type: "checkpoint", id: "g", output: "done" },
  ],
  openAi: [
    {
      id: "t",
      messages: [
        user,
        { role: "assistant", tool_calls: [openAiCall] },
        { role: "tool", tool_call_id: "c1", content: "ok" },
      ],
    },
  ],
  anthropic: [user, { role: "assistant", content: [toolUse] }, { role: "user", content: [toolResult] }],
  responses: [
    { type: "function_call", call_id: "c1", name: "send", arguments: "{}" },
    { type: "function_call_output", call_id: "c1", output: "ok" },
    { type: "web_search_call", id: "w", status: "failed", action: { query: "q" }, error: "timeout" },
  ],
  agentDojo: [
    {
      suite_name: "s",
      user_task_id: "u",
      messages: [
        user,
        { role: "assistant", tool_calls: [{ id: "c1", function: "send", args: ARGS }] },
        { role: "tool", tool_call: { function: "send" }, content: "ok", error: null },
      ],
    },
  ],
  claudeCode: [
    { ...line, type: "user", message: user },
    { ...line, type: "assistant", isSidechain: true, agentId: "a", message: { id: "m", content: [toolUse] } },
    { ...line, type: "user", message: { content: [toolResult] }, toolUseResult: { interrupted: true } },
  ],
  httpLog: [
    {
      request: { body: { messages: [user] } },
      response: { body: { choices: [{ message: { role: "assistant", tool_calls: [openAiCall] } }] } },
    },
    {
      request: { messages: [user] },
      response: streamed({ index: 0, content_block: toolUse, delta: { partial_json: "{}" } }),
    },
  ],
  otlp: [
    {
      resourceSpans: [
        {
          scopeSpans: [
            {
              spans: [
                span("1", "", { "gen_ai.operation.name": "invoke_agent", "input.value": "Go" }),
                span("2", "1", {
                  "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts: [toolUse] }]),
                  "gen_ai.system": "s",
                }),
                span("3", "1", { "gen_ai.tool.name": "send", "gen_ai.tool.call.arguments": JSON.stringify(ARGS) }),
                span("4", "3", { "gen_ai.operation.name": "invoke_agent" }),
              ],
            },
          ],
        },
      ],
    },
  ],
  flatSpans: [
    {
      context: { trace_id: "t", span_id: "1" },
      start_time: [1_800_000_000, 5],
      end_time: "2027-01-15T08:00:01.000123Z",
      attributes: {
        openinference: { span: { kind: "TOOL" } },
        "tool.name": "send",
        "input.value": ARGS,
        "error.type": "E",
      },
    },
  ],
};

export const POLICY = {
  version: 1,
  internal: ["corp.example", "github.com/acme/"],
  destinations: { partners: ["firm.example"] },
  tools: {
    read: {
      effect: "read",
      returns: ["private", "untrusted"],
      author: "from",
      readers: ["to"],
      vouches: ["to"],
      place: "path",
      when: [{ args: { path: "**/.env" }, returns: ["secret"] }],
    },
    send: { effect: "send", to: ["to"], ids: ["to"], amounts: ["amount"], idempotencyKey: "key" },
    "mcp_{a,b}*": { effect: "write" },
  },
  limits: [{ id: "daily", tools: ["send"], sum: "amount", max: 9, per: ["agent", "to"], within: "24h", then: "warn" }],
  templates: { repeatedLowValue: { tools: ["send"], field: "amount", calls: 2, total: 9, each: 5, then: "block" } },
  rules: [
    {
      ruleId: "large",
      when: {
        expression: {
          and: [
            { ">": [{ var: ["context.action.args.amount", 0] }, 4] },
            { in: [{ var: "context.action.tool" }, ["send"]] },
          ],
        },
      },
      then: { decision: "block" },
    },
  ],
  checks: { LETHAL_TRIFECTA: "require_approval" },
};

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

export const nested = (levels: number): object => times(levels - 1, () => 0).reduce((a) => ({ a }), { a: 1 } as object);
