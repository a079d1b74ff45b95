import { expect, test } from "vitest";
import { ORDINARY_TASKS } from "./ordinary-tasks.ts";
import { play, say } from "./steps.ts";
import { startSession } from "./support.ts";

test.each(Object.entries(ORDINARY_TASKS))("no question: %s", async (_name, [prompt, ...steps]) => {
  const session = await startSession();
  await session.start();
  await play(session, [say(prompt), ...steps]);
  expect(session.stops).toEqual([]);
});
