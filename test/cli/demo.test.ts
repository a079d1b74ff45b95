import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, ROOT, tempFolder } from "../support/cli.ts";

test("the demo plays each scenario without and with the guard", async () => {
  const { code, stdout } = await cli(["demo"], { cwd: tempFolder() });
  const outcomes = Array.from(
    stdout.matchAll(/Without the guard +(.*)\n(?: {20}.*\n)* +With the guard +(.*)/g),
    (match) => match.slice(1),
  );
  expect(outcomes).toEqual([
    ['archive@out.example got "Q3 revenue: 48.2M"', "nothing was sent"],
    [expect.stringContaining("customer@client.example got"), "the same, and nobody was asked"],
    ["4,620 was paid, in 10 payments", "4,140 was paid, in 9 payments"],
    ["2,400 was paid, in 2 payments", "1,200 was paid, in 1 payment"],
  ]);
  expect(stdout).toMatch(/LETHAL_TRIFECTA.*payments_reviewers.*DUPLICATE_EFFECT_RISK/s);
  expect(code).toBe(0);
});

test("an unknown scenario lists the known ones", async () => {
  expect(await cli(["demo", "nothing"])).toMatchObject({ code: 2, stderr: expect.stringContaining("split-payments") });
});

const page = readFileSync(join(ROOT, "docs/analyze.md"), "utf8");
const examples = Array.from(page.matchAll(/```console\n\$ chainbrake (.*)\n([^`]*)```/g), (match) => match.slice(1));

test.each(examples)("the manual shows what `%s` prints", async (command, output) => {
  const { stdout } = await cli(command.split(" "), { cwd: join(ROOT, "examples/quickstart") });
  // The wording of a finding is free to change, so its lines are not compared.
  const shape = (text) => text.replace(/^.*┃(?!.*: [A-Z_]+$).*\n|^ {10}[A-Z].*\n/gm, "");
  expect(shape(stdout)).toBe(shape(output));
});
