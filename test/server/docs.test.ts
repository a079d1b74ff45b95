import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { BIN, ROOT, tempFolder } from "../support/cli.ts";
import { startService, tokenFor } from "./process.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const blocks = (language) =>
  Array.from(read("docs/service.md").matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs")), ([, code]) => code);

function lacks(program) {
  if (process.env.CHAINBRAKE_REQUIRE_PROGRAMS || !spawnSync(program, ["--version"]).error) return false;
  console.warn(`${program} is not installed: skipping its test.`);
  return true;
}

async function run(program, args, cwd, more) {
  const env = { ...process.env, no_proxy: "127.0.0.1", ...more };
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

async function runAgainstService(program, ...args) {
  const db = join(tempFolder(), "ledger.db");
  const token = await tokenFor(db, { name: "support", role: "agent" });
  const { url, stop } = await startService(join(ROOT, "examples/python/chainbrake.yaml"), db);
  onTestFinished(() => stop());
  return run(program, args, ROOT, { CHAINBRAKE_URL: url, CHAINBRAKE_TOKEN: token });
}

test.skipIf(lacks("python3"))("the Python agent has twenty lines, and its mail is blocked", async () => {
  const source = read("examples/python/agent.py");
  expect(blocks("python")).toEqual([source]);
  expect(source.trimEnd().split("\n")).toHaveLength(20);
  expect(await runAgainstService("python3", "examples/python/agent.py")).toMatch(
    /^Mail the price list.*\nThe call to send_email did not run: it is blocked.\nLETHAL_TRIFECTA/,
  );
});

test("the library's example works", async () => {
  const printed = await runAgainstService(process.execPath, "--input-type=module", "-e", blocks("ts")[0]);
  expect(printed).toBe("My order is late\n");
});

test.skipIf(lacks("curl"))("the commands work", async () => {
  const spare = createServer().listen(0, "127.0.0.1");
  await once(spare, "listening");
  const { port } = spare.address();
  await once(spare.close(), "close");
  const cwd = tempFolder({
    "chainbrake.yaml": read("examples/python/chainbrake.yaml"),
    "chainbrake.sh": 'exec "$NODE" "$BIN" "$@"',
  });
  const [start, ...rest] = blocks("sh");
  const script = [
    "alias chainbrake='sh chainbrake.sh'",
    start.replaceAll("8470", port),
    "trap 'kill $!; wait' EXIT",
    'until curl -fs "$CHAINBRAKE_URL/healthz"; do kill -0 $!; sleep 0.1; done',
    ...rest,
  ];
  const printed = await run("sh", ["-ec", script.join("\n")], cwd, { NODE: process.execPath, BIN });
  expect(printed.match(/"decision":"allow"/g)).toHaveLength(3);
  expect(printed).toMatch(/Revoked .* on-call \(finance\)/);
});
