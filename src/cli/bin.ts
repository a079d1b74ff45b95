#!/usr/bin/env node
import { launch } from "../hooks/launch.ts";

const [command, host, ...flags] = process.argv.slice(2);
const wantsHelp = flags.includes("--help") || flags.includes("-h");

// An old Node must get as far as this check, so everything else is loaded after it.
if (Number.parseInt(process.versions.node, 10) < 24) {
  console.error(`chainbrake needs Node 24 or later, and this is Node ${process.versions.node}.`);
  process.exitCode = 2;
} else if (command === "hook" && (host === "claude-code" || host === "codex") && !wantsHelp) {
  await launch(host, flags);
} else {
  const { run } = await import("./program.ts");
  await run(process.argv);
}
