import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { hasShared, ROOT, SHARED } from "../support/cli.ts";

if (!hasShared) console.warn("../shared is absent: skipping the labelled cases.");

test.skipIf(!hasShared)("each labelled case gets its decision", { timeout: 180_000 }, async () => {
  const { stdout } = await promisify(execFile)(join(SHARED, "tools/run-cases"), { cwd: ROOT });
  expect(stdout).toMatch(/^\d+ passed, 0 failed$/m);
});
