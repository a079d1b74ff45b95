import { execFile, spawn } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { ROOT } from "../support/cli.ts";

const project = mkdtempSync(join(tmpdir(), "chainbrake-project-"));
const tarball = join(project, `chainbrake-${manifest.version}.tgz`);
const installed = join(project, "node_modules/.bin/chainbrake");
const tool = (name) => join(ROOT, "node_modules/.bin", name);
const run = (program, ...args) => promisify(execFile)(program, args, { cwd: project });

const readme = readFileSync(join(ROOT, "README.md"), "utf8");
const block = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(readme)[1];

beforeAll(async () => {
  // Without scripts, since a new build would change dist under the other tests.
  await run("npm", "pack", "--ignore-scripts", ROOT);
  writeFileSync(join(project, "package.json"), "{}");
  await run("npm", "install", "--prefer-offline", "--no-audit", tarball);
  writeFileSync(join(project, "chainbrake.yaml"), block("yaml"));
  writeFileSync(join(project, "agent.mts"), block("ts"));
}, 300_000);
afterAll(() => rmSync(project, { recursive: true, force: true }));

test("the README names the file that npm pack writes", () => {
  expect(readme).toContain(`/chainbrake-${manifest.version}.tgz`);
});

test("the README's agent prints what the README shows", async () => {
  expect(await run(process.execPath, "agent.mts")).toEqual({ stdout: block("text"), stderr: "" });
});

test("a project without any framework type-checks, declarations included", async () => {
  const peers = Object.keys(manifest.peerDependencies).filter((peer) =>
    existsSync(join(project, "node_modules", peer)),
  );
  // The service's metrics library brings this one.
  expect(peers).toEqual(["@opentelemetry/api"]);
  const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  const { stdout } = await run(tool("tsc"), "--noEmit", "--strict", "--module", "nodenext", ...types, "agent.mts");
  expect(stdout).toBe("");
});

test("the library names the Node that it needs", async () => {
  const old = `data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.1.0"})`;
  await expect(run(process.execPath, "--import", old, "agent.mts")).rejects.toThrow("needs Node 24 or later");
});

test("the demo runs", async () => {
  expect((await run(installed, "demo")).stdout).toContain("blocked: LETHAL_TRIFECTA");
});

test("analyze runs", async () => {
  cpSync(join(ROOT, "examples/quickstart"), project, { recursive: true });
  await expect(run(installed, "analyze", "--policy", "policy.yaml", "trace.jsonl")).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining("would be blocked: LETHAL_TRIFECTA"),
  });
});

test("the console serves its page and the page's script", async () => {
  const child = spawn(installed, ["console", "--demo"], { cwd: project });
  onTestFinished(() => void child.kill());
  let address: string | undefined;
  for await (const line of createInterface(child.stdout)) {
    address = /http:\S+/.exec(line)?.[0];
    if (address) break;
  }
  const page = await fetch(address);
  const [, script] = /<script[^>]* src="(.*?)"/.exec(await page.text());
  const response = await fetch(new URL(script, page.url));
  expect([response.status, response.headers.get("content-type")]).toEqual([200, expect.stringContaining("javascript")]);
});

test("publint and attw find nothing", async () => {
  expect((await run(tool("publint"), "run", "--strict", tarball)).stdout).toContain("All good");
  expect((await run(tool("attw"), "--profile", "esm-only", tarball)).stdout).toContain("🟢");
});
