#!/usr/bin/env node
import { launch } from "../hooks/launch.ts";
import { OLD_NODE } from "../node-version.ts";

const [command, host, ...flags] = process.argv.slice(2);
const wantsHelp = flags.includes("--help") || flags.includes("-h");

// An old Node must get as far as this check, so everything else is loaded after it.
if (OLD_NODE) {
  console.error(OLD_NODE);
  process.exitCode = 2;
} else if (command === "hook" && (host === "claude-code" || host === "codex") && !wantsHelp) {
  await launch(host, flags);
} else {
  const { run } = await import("./program.ts");
  await run(process.argv);
}
