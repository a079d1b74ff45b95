/** Past a cap on what is kept, a call that would have passed is stopped. */
import { expect, test } from "vitest";
import {
  MAX_ID_VALUES,
  MAX_OPEN_CALLS,
  MAX_PASSAGE_CHARACTERS,
  MAX_READERS,
  MAX_REMEMBERED_WORDS,
  MAX_VALUES_PER_EVENT,
} from "../../src/bounds.ts";
import { stops } from "../../src/engine/index.ts";
import { createGuard, type Task } from "../../src/index.ts";
import { times } from "./samples.ts";

const policy = {
  tools: {
    page: { effect: "read", returns: ["untrusted"] },
    doc: { effect: "read", returns: ["private"], readers: "readers" },
    contacts: { effect: "read", vouches: "email" },
    note: { effect: "write" },
    send: { effect: "send", to: "to" },
    tag: { effect: "write", ids: "id" },
  },
  rules: [
    {
      ruleId: "tagged",
      when: { expression: { in: ["bad", { var: "context.run.tools.tag.argValues.id" }] } },
      then: { decision: "block" },
    },
  ],
};

const address = (n: number) => `p${n}@firm.example`;
const run = (task: Task, tool: string, output: unknown, args = {}) => task.call({ tool, args }, () => output);
const SENTENCE = "This is a plain note of the agent's own making.";

/** Each makes a task hold `size` of something, and returns the call that depends on the last of them. */
type Chain = (task: Task, size: number) => Promise<[tool: string, args: object]>;

test.each<[string, number, Chain]>([
  [
    "readers",
    MAX_READERS,
    async (task, size) => {
      await run(task, "doc", { readers: times(size, address) });
      await run(task, "page", "Hello");
      return ["send", { to: address(size - 1), body: SENTENCE }];
    },
  ],
  [
    "vouched values",
    MAX_VALUES_PER_EVENT,
    async (task, size) => {
      await run(task, "contacts", { email: times(size, address) });
      await run(task, "page", "Hello");
      return ["send", { to: address(size - 1) }];
    },
  ],
  [
    "values that the agent wrote",
    MAX_VALUES_PER_EVENT,
    async (task, size) => {
      await run(task, "page", "Hello");
      await run(task, "note", "ok", { text: times(size, (n) => `ID-${100_000 + n}`).join(" ") });
      await run(task, "contacts", { email: address(0) });
      return ["send", { to: address(0) }];
    },
  ],
  [
    "words of outsiders",
    MAX_REMEMBERED_WORDS,
    async (task, size) => {
      await run(task, "page", "word ".repeat(size));
      return ["note", { text: SENTENCE }];
    },
  ],
  [
    "characters of a passage",
    MAX_PASSAGE_CHARACTERS,
    async (task, size) => {
      const body = "".padEnd(size - 1, "some words ").concat("x");
      await task.prompt(`Send this to ${address(0)} : ${body}`);
      await run(task, "doc", "Prices");
      await run(task, "page", "Hello");
      return ["send", { to: address(0), body }];
    },
  ],
  [
    "distinct ids",
    MAX_ID_VALUES,
    async (task, size) => {
      for (let id = 1; id <= size; id++) await run(task, "tag", "ok", { id });
      return ["tag", { id: 1 }];
    },
  ],
  [
    "calls without a result",
    MAX_OPEN_CALLS,
    async (task, size) => {
      for (let id = 0; id < size; id++) await task.authorize({ id: `c${id}`, tool: "page", args: { id } });
      for (let id = 0; id < size; id++) await task.result(`c${id}`, "succeeded", null);
      return ["send", { to: address(0) }];
    },
  ],
])("past the cap on %s, the guard is stricter", async (_what, cap, chain) => {
  async function isStopped(size: number) {
    const task = await createGuard({ policy }).startTask();
    const [tool, args] = await chain(task, size);
    return stops((await task.authorize({ tool, args })).answer.decision);
  }
  expect([await isStopped(cap), await isStopped(cap + 1)]).toEqual([false, true]);
});
