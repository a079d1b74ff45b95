import { type Command, Option } from "commander";
import { dbOption } from "../options.ts";

const HELP = `
Start a new conversation in the client first: a model that still holds what it has read can still leak it.

Example:
  chainbrake reset --db chainbrake.db
  chainbrake reset --db chainbrake.db --definitions`;

export function register(program: Command): void {
  program
    .command("reset")
    .description("end the task that proxies share, and start a clean one")
    .addOption(dbOption())
    .option("--task <id>", "the task of the proxies that were given this --task")
    .addOption(new Option("--definitions", "keep the task, and accept the tools that have changed").conflicts("task"))
    .addHelpText("after", HELP)
    .action(async (flags) => (await import("../proxy/reset.ts")).reset(flags));
}
