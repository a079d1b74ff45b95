import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";

const all = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(".ts") && file !== "run.ts")
  .map((file) => file.slice(0, -".ts".length));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;

console.log(`Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}`);
for (const name of chosen) {
  console.log(`\n${name}`);
  // Its own process, so that no benchmark inherits another's heap or compiled code.
  const { status } = spawnSync(process.execPath, ["--expose-gc", join(import.meta.dirname, `${name}.ts`)], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
