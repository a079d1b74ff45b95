#!/usr/bin/env node
import { isHost } from "../hooks/types.ts";

const [command, host, ...flags] = process.argv.slice(2);

// An old Node must get as far as this check, so everything else is imported after it.
if (Number.parseInt(process.versions.node, 10) < 24) {
  console.error(`chainbrake needs Node 24 or later, and this is Node ${process.versions.node}.`);
  process.exitCode = 2;
} else if (command === "hook" && isHost(host) && !flags.includes("--help") && !flags.includes("-h")) {
  const { runHook } = await import("../hooks/main.ts");
  await runHook(host, flags);
} else {
  const { run } = await import("./program.ts");
  await run(process.argv);
}
