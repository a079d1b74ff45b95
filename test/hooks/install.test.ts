import { existsSync, lstatSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lastingNode } from "../../src/hooks/locations.ts";
import { cli, ROOT } from "../support/cli.ts";
import { makeHome } from "./support.ts";

const THEIRS = {
  model: "opus",
  hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "lint.sh" }] }] },
};

function machine(settings?, files = {}) {
  const place = makeHome(files);
  const file = join(place.home, ".claude/settings.json");
  mkdirSync(join(place.home, ".claude"));
  if (settings) writeFileSync(file, settings);
  return {
    ...place,
    file,
    run: (line) => cli(line.split(" "), { cwd: place.root, env: place.env }),
    read: (path = file) => JSON.parse(readFileSync(path, "utf8")),
  };
}

test("install keeps what is there, can be repeated, and is undone by uninstall", async () => {
  const { run, read } = machine(`\uFEFF${JSON.stringify(THEIRS, null, 2).replaceAll("\n", "\r\n")}`);
  await run("hook install claude-code --db old.db");
  await run("hook install claude-code");
  expect(read().model).toBe("opus");
  expect(read().hooks.PreToolUse).toMatchObject([
    THEIRS.hooks.PreToolUse[0],
    { hooks: [{ onFailure: "block", command: expect.stringMatching(/ledger\.db' \|\| exit 2$/) }] },
  ]);
  await run("hook uninstall claude-code");
  expect(read()).toEqual(THEIRS);
});

test.each(["\t", "    "])("install and uninstall keep an indent of %j", async (indent) => {
  const text = `${JSON.stringify(THEIRS, null, indent)}\n`;
  const { run, file } = machine(text);
  await run("hook install claude-code");
  await run("hook uninstall claude-code");
  expect(readFileSync(file, "utf8")).toBe(text);
});

test("install says so when hooks are switched off", async () => {
  const { run } = machine('{ "disableAllHooks": true }');
  expect((await run("hook install claude-code")).stderr).toMatch(/will not run.*disableAllHooks/);
});

test("Homebrew's Node is named by the path that outlasts an upgrade", () => {
  expect(lastingNode("/opt/homebrew/Cellar/node@24/24.1.0/bin/node")).toBe("/opt/homebrew/opt/node@24/bin/node");
});

test("settings that are a link stay one", async () => {
  const { run, read, file, root } = machine(undefined, { "dotfile.json": "{}" });
  symlinkSync(join(root, "dotfile.json"), file);
  await run("hook install claude-code");
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
  expect(read(join(root, "dotfile.json")).hooks).toHaveProperty("PreToolUse");
});

test.each([
  ["{ // mine\n}", "", /settings\.json: it is not JSON/],
  ['{ "hooks": [] }', "", /"hooks" must/],
  ["{}", " --policy none.yaml", /none\.yaml/],
  ["{}", " --server http://127.0.0.1:1", /--token-file/],
  ["{}", " --db postgres://me:secret@localhost/db", /PGPASSWORD/],
])("install changes nothing, given %j%s", async (settings, flags, cause) => {
  const { run, file } = machine(settings);
  expect(await run(`hook install claude-code${flags}`)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(cause),
  });
  expect(readFileSync(file, "utf8")).toBe(settings);
});

describe("doctor", () => {
  test.each(["claude-code", "codex", "claude-code --scope project"])("passes after install %s", async (target) => {
    const { run, db } = machine();
    expect((await run("doctor")).code).toBe(1);
    await run(`hook install ${target}`);
    expect(await run("doctor")).toMatchObject({ code: 0, stdout: expect.stringContaining("stops a forbidden one") });
    expect(existsSync(db)).toBe(true);
  });

  test.each([
    ["hooks are off", (text) => text.replace("{", '{ "disableAllHooks": true,'), /disableAllHooks/],
    ["the hook fails open", (text) => text.replaceAll('"block"', '"ignore"'), /fails open/],
    ["the program has moved", (text) => text.replaceAll("dist/bin.js", "gone/bin.js"), /has moved, install it again/],
  ])("fails when %s", async (_, change, cause) => {
    const { run, file } = machine();
    await run("hook install claude-code");
    writeFileSync(file, change(readFileSync(file, "utf8")));
    expect(await run("doctor")).toMatchObject({ code: 1, stdout: expect.stringMatching(cause) });
  });
});

test("the manual's commands and policies work", async () => {
  const manual = ["hooks", "packs"].map((page) => readFileSync(join(ROOT, `docs/${page}.md`), "utf8")).join("");
  const policies = Array.from(manual.matchAll(/```yaml\n(.*?)```/gs), ([, text]) => text);
  const commands = Array.from(manual.matchAll(/^chainbrake ((?:hook|doctor|token)\b.*)/gm), ([, line]) =>
    line.replaceAll("'", ""),
  );
  expect(Math.min(policies.length, commands.length)).toBeGreaterThan(0);
  const { run, root } = machine();
  for (const policy of policies) {
    writeFileSync(join(root, "chainbrake.yaml"), policy);
    expect(await run("check --policy chainbrake.yaml"), policy).toMatchObject({ code: 0 });
  }
  for (const line of commands) expect(await run(line), line).toMatchObject({ code: 0 });
});
