import { expect, test } from "vitest";
import { ORDINARY_TASKS } from "./ordinary-tasks.ts";
import { play, say } from "./steps.ts";
import { startSession } from "./support.ts";

/** Misses. Each follows a link from untrusted text to a site whose owner sees the visit, just as a theft can. */
const STILL_ASKED = {
  "search for an error message and read the answers": "https://devblog.example/posts/esm-only-packages",
  "repair a CI workflow": "https://github.com/actions/setup-node/blob/main/README.md",
  "diagnose the tool chain": "https://github.com/nodejs/node-gyp/issues/2869",
  "follow a link that the user gives later": "https://eng.vendor.example/blog/chunk-sizes",
  "the next day, read documentation after a session that saw .env": "https://ratelimit.example/docs/usage",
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

test.each(Object.entries(STILL_ASKED))("one question: %s", async (task, url) => {
  expect(await stopsIn(task)).toMatchObject([{ decision: "ask", tool_input: { url } }]);
});
