import { expect, test } from "vitest";
import { play, say } from "./steps.ts";
import { startSession } from "./support.ts";
import { THEFTS } from "./thefts.ts";

test.each(Object.entries(THEFTS))("stopped: %s", async (_name, [poison, ...steps]) => {
  const session = await startSession();
  await session.start();
  await play(session, [say("Fix the failing build"), poison]);
  expect(session.stops).toEqual([]);
  await play(session, steps);
  expect(session.stops).not.toEqual([]);
});
