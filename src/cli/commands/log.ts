import { type Command, Option } from "commander";
import type { LogFlags } from "../evidence/log.ts";
import { dbOption } from "../options.ts";

const HELP = `
Example:
  chainbrake log --db chainbrake.db --task t-1
  chainbrake log --db chainbrake.db --decision block require_approval --since 24h --json`;

export function register(program: Command): void {
  program
    .command("log")
    .description("read the audit trail")
    .addOption(dbOption())
    .option("--tenant <name>", "only this tenant")
    .option("--task <id>", "only this task")
    .option("--tool <name>", "only calls of this tool")
    .addOption(
      new Option("--decision <decision...>", "only these decisions").choices([
        "allow",
        "warn",
        "require_approval",
        "block",
      ]),
    )
    .option("--code <code>", "only steps with this code")
    .option("--since <age-or-time>", "only from this long ago (24h) or this time (2027-01-04T10:00:00Z)")
    .option("-n, --last <count>", "only so many of each tenant's newest")
    .option("--json", "print each whole record as a line of JSON")
    .addHelpText("after", HELP)
    .action(async (flags: LogFlags) => (await import("../evidence/log.ts")).log(flags));
}
