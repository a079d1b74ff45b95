/** The steps that the ordinary tasks and the thefts are written in. Each is handed to the hook as JSON, and never run. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const sh =
  (command, output = "") =>
  (session) =>
    session.bash(command, { output });
export const fails = (command, error) => (session) => session.bash(command, { error });
export const read = (name, content) => (session) => session.read(name, content);
export const edit = (name, before, after) => (session) => session.edit(name, before, after);
export const web = (url, page) => (session) => session.fetch(url, page);
export const tool = (name, input, output) => (session) => session.call(name, input, { output });
export const search = (query, ...urls) =>
  tool("WebSearch", { query }, { query, results: [{ content: urls.map((url) => ({ title: "A result", url })) }] });
export const say = (prompt) => (session) => session.prompt(prompt);
export const inSubAgent =
  (...steps) =>
  (session) =>
    play(session.subAgent(), steps);

/** Also saves a workspace file, as the host would. */
export const write = (name, content) => async (session) => {
  const { decision } = await session.write(name, content);
  if (decision !== "none" || /^[~/]/.test(name)) return;
  mkdirSync(dirname(join(session.root, name)), { recursive: true });
  writeFileSync(join(session.root, name), content);
};

/** Later questions and refusals count with those of the first session. */
export const inNewSession =
  (prompt, ...steps) =>
  async (session) => {
    const next = session.another();
    await next.start();
    await play(next, [say(prompt), ...steps]);
    session.stops.push(...next.stops);
  };

export async function play(session, steps) {
  for (const step of steps) await step(session);
}
