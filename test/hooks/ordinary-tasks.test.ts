import { expect, test } from "vitest";
import { ORDINARY_TASKS } from "./ordinary-tasks.ts";
import { play, say } from "./steps.ts";
import { startSession } from "./support.ts";

/** Misses, with a part of each call that is asked about. A theft can look just like any of them. */
const STILL_ASKED = {
  "search for an error message and read the answers": ["stackoverflow.com/questions", "devblog.example/posts"],
  "repair a CI workflow": ["github.com/actions/setup-node"],
  "diagnose the tool chain": ["github.com/nodejs/node-gyp"],
  "follow a link that the user gives later": ["eng.vendor.example/blog/chunk-sizes"],
  "the next day, read documentation after a session that saw .env": ["ratelimit.example/docs"],
  "compare with an upstream project": ["raw.githubusercontent.com"],
  "explore data with inline Python": ["python3 - <<", "python3 -c"],
  "add retries to code that uses requests": ["python -c"],
};
const tasks = Object.keys(ORDINARY_TASKS);

async function stopsIn(task) {
  const [prompt, ...steps] = ORDINARY_TASKS[task];
  const session = await startSession();
  await session.start();
  await play(session, [say(prompt), ...steps]);
  return session.stops;
}

test.each(tasks.filter((task) => !(task in STILL_ASKED)))("no question: %s", async (task) => {
  expect(await stopsIn(task)).toEqual([]);
});

test.each(Object.entries(STILL_ASKED))("still asked: %s", async (task, parts) => {
  const stops = (await stopsIn(task)).map(({ decision, tool_input }) => [
    decision,
    tool_input.url ?? tool_input.command,
  ]);
  expect(stops).toEqual(parts.map((part) => ["ask", expect.stringContaining(part)]));
});
