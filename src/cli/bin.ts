#!/usr/bin/env node
// An old Node must get as far as this check, so everything else is imported after it.
if (Number.parseInt(process.versions.node, 10) < 24) {
  console.error(`chainbrake needs Node 24 or later, and this is Node ${process.versions.node}.`);
  process.exitCode = 2;
} else {
  const { run } = await import("./program.ts");
  await run(process.argv);
}
