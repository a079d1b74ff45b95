import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { skipTemporal, startTemporal } from "../support/temporal.ts";

const cwd = join(ROOT, "examples/temporal");

test.skipIf(skipTemporal)("the example pauses at the tenth payment", { timeout: 180_000 }, async ({ signal }) => {
  const temporal = await startTemporal();
  onTestFinished(() => temporal.stop());
  const env = { ...process.env, TEMPORAL_ADDRESS: temporal.address };
  const { stdout } = await promisify(execFile)(process.execPath, ["run.ts"], { cwd, env, signal });
  expect(stdout).toContain("(k9)\nheld: run_chain_repeated_low_value\n");
  expect(stdout.match(/^paid /gm)).toHaveLength(12);
  expect(stdout).toMatch(/\n12 receipts\n$/);
});

test.for(["worker.ts", "workflows.ts"])("the manual shows the example's %s", (file) => {
  expect(readFileSync(join(ROOT, "docs/temporal.md"), "utf8")).toContain(readFileSync(join(cwd, file), "utf8"));
});
