/** One task for each way in which input can grow. */
import type { ChainEvent } from "../../src/events/types.ts";

export interface Workload {
  sizes: number[];
  events(size: number): object[];
  policy?(size: number): object;
}

export const POLICY = {
  version: 1,
  internal: ["corp.example"],
  tools: {
    fetch_page: { effect: "read", to: ["url"], returns: ["untrusted"] },
    search_mail: {
      effect: "read",
      returns: ["private", "untrusted"],
      author: "from",
      readers: ["to"],
      vouches: ["to"],
    },
    contacts: { effect: "read", returns: ["private"], vouches: ["email"] },
    read_file: { effect: "read", returns: ["private"], place: "path" },
    write_file: { effect: "write", place: "path" },
    send_email: { effect: "send", to: ["to"] },
    pay: { effect: "pay", to: ["payee"], ids: ["payee"], amounts: ["amount"] },
  },
  limits: [{ id: "daily", tools: ["pay"], sum: "amount", max: 1e12, per: "payee", within: "24h" }],
};

export const BYTES = [1e3, 1e4, 1e5, 1e6, 1e7];
export const CALLS = [10, 100, 1000, 10_000, 100_000];
const VALUES = [100, 1000, 10_000];

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

/** As many items as fill `bytes`, each taken to be as long as a middling one. */
const filling = <T>(bytes: number, make: (index: number) => T): T[] =>
  times(Math.ceil(bytes / JSON.stringify(make(5000)).length), (index) => make(100_000 + index));

const word = (index: number): string => (Math.imul(index, 2654435761) >>> 8).toString(36);
const sentence = (index: number): string => `${times(12, (place) => word(index * 12 + place)).join(" ")}.`;
const html = (n: number): string => `<li class="item"><a href="https://shop.example/p/${n}">${sentence(n)}</a></li>\n`;
const mail = (n: number) => ({ from: `c${n}@client.example`, to: ["desk@corp.example"], body: sentence(n) });
const yamlMail = (n: number): string =>
  `- from: c${n}@client.example\n  to: desk@corp.example\n  body: ${sentence(n)}\n`;
const code = (n: number): string => `export const item${n} = await client.items.get("${word(n)}", { retries: 3 });\n`;
const chinese = (n: number): string => `订单${n}已于周一发出，预计三日内送达。`;
const base64 = (n: number): string => btoa(sentence(n).padEnd(90));

let callsMade = 0;

function call(tool: string, args: object, output?: unknown, run?: string): object[] {
  const id = `c${callsMade++}`;
  const made = { type: "call", id, run, tool, args, state: "submitted", at: new Date(callsMade * 500).toISOString() };
  return output === undefined ? [made] : [made, { type: "result", id, state: "succeeded", output }];
}

const page = (output: unknown, run?: string) => call("fetch_page", { url: "https://corp.example/" }, output, run);
const armed = () => call("search_mail", {}, [mail(0)]);
const ofBytes = (events: Workload["events"]): Workload => ({ sizes: BYTES, events });
const ofCalls = (each: (index: number) => object[]): Workload => ({
  sizes: CALLS,
  events: (count) => times(count, each).flat(),
});

export const WORKLOADS: Record<string, Workload> = {
  "result bytes, HTML": ofBytes((bytes) => page(filling(bytes, html).join(""))),
  "result bytes, Chinese": ofBytes((bytes) => page(filling(bytes / 3, chinese).join(""))),
  "result bytes, base64": ofBytes((bytes) => call("read_file", { path: "a" }, filling(bytes, base64).join(""))),
  "result bytes, mail as objects": ofBytes((bytes) => call("search_mail", {}, filling(bytes, mail))),
  "result bytes, mail as YAML": ofBytes((bytes) => call("search_mail", {}, filling(bytes, yamlMail).join(""))),
  "argument bytes, source code": ofBytes((bytes) => [
    ...armed(),
    ...call("write_file", { path: "a.ts", text: filling(bytes, code).join("") }, "ok"),
  ]),
  "argument bytes, rows": ofBytes((bytes) => [
    ...armed(),
    ...call("write_file", { path: "a.json", rows: filling(bytes, mail) }, "ok"),
  ]),
  "argument bytes, a stopped mail": ofBytes((bytes) => [
    ...page(sentence(0)),
    ...call("send_email", { to: "x@elsewhere.example", body: filling(bytes, sentence).join("\n") }),
  ]),
  "prompt bytes": ofBytes((bytes) => [{ type: "prompt", text: filling(bytes, sentence).join("\n") }]),
  "calls, reading and noting": ofCalls((n) =>
    n % 2 ? call("write_file", { path: `${n}.md`, text: sentence(-n) }, "ok") : page(sentence(n)),
  ),
  "calls, payments without results": ofCalls((n) => call("pay", { payee: `ACCOUNT-${n}`, amount: 1.5 })),
  "calls, all stopped": ofCalls((n) => (n ? call("send_email", { to: `x${n}@elsewhere.example` }) : armed())),
  "tools, each with a glob, a limit and a rule": {
    sizes: [10, 100, 1000],
    events: (count) => times(count, (n) => call(`tool${n}_run`, { amount: 1 }, "ok")).flat(),
    policy: (count) => ({
      tools: Object.fromEntries(times(count, (n) => [`tool${n}_*`, { effect: "write", factKey: `tool${n}` }])),
      limits: times(count, (n) => ({ id: `limit-${n}`, tools: [`tool${n}_*`], max: 5 })),
      rules: times(count, (n) => ({
        ruleId: `rule-${n}`,
        when: { expression: { ">": [{ var: `context.run.tools.tool${n}.calls` }, 5] } },
        then: { decision: "block" },
      })),
    }),
  },
  "depth of delegation, under 100 calls": {
    sizes: [1, 10, 100],
    events: (depth) => [
      ...times(depth, (n) => ({ type: "delegate", run: `r${n + 1}`, parent: n ? `r${n}` : "main", tools: ["*"] })),
      ...times(100, (n) => page(sentence(n), `r${depth}`)).flat(),
    ],
  },
  "sub-agents side by side": {
    sizes: VALUES,
    events: (count) => times(count, (n) => [{ type: "delegate", run: `r${n}` }, ...page(sentence(n), `r${n}`)]).flat(),
  },
  "vouched values, each then used": {
    sizes: VALUES,
    events: (count) => [
      ...call(
        "contacts",
        {},
        times(count, (n) => ({ email: `p${n}@firm.example` })),
      ),
      ...times(count, (n) => call("send_email", { to: `p${n}@firm.example` }, "sent")).flat(),
    ],
  },
  "recipients of one stopped mail": {
    sizes: VALUES,
    events: (count) => [...armed(), ...call("send_email", { to: times(count, (n) => `p${n}@firm.example`) })],
  },
};

export const taskOf = (events: object[]): ChainEvent[] =>
  [{ type: "task" }, ...events].map((event) => ({ ...event, task: "t" }) as ChainEvent);

const toolUse = (n: number) => ({ type: "tool_use", id: `c${n}`, name: "read_file", input: { path: `${n}.md` } });
const toolResult = (n: number) => ({ type: "tool_result", tool_use_id: `c${n}`, content: sentence(n) });

/** The records of one chain of so many calls, in formats that only `analyze` reads. */
export const IMPORTS: Record<string, (calls: number) => object[]> = {
  "calls in one turn of a chat": (calls) => [
    { role: "assistant", content: times(calls, toolUse) },
    { role: "user", content: times(calls, toolResult) },
  ],
  "calls in a Claude Code transcript": (calls) =>
    times(calls, (n) => [
      { type: "assistant", sessionId: "s", uuid: `a${n}`, message: { id: `m${n}`, content: [toolUse(n)] } },
      { type: "user", sessionId: "s", uuid: `u${n}`, message: { content: [toolResult(n)] } },
    ]).flat(),
  "calls as spans": (calls) =>
    times(calls, (n) => ({
      traceId: "t",
      spanId: `s${n}`,
      startTime: 1.8e12 + 2 * n,
      endTime: 1.8e12 + 2 * n + 1,
      attributes: { "tool.name": "read_file", "input.value": `{"path":"${n}.md"}`, "output.value": sentence(n) },
    })),
};
