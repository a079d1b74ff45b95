import { type Command, InvalidArgumentError, Option } from "commander";
import type { ConsoleFlags } from "../live/console.ts";
import { policyOption, repeatable } from "../options.ts";

const HELP = `
Example:
  chainbrake console --demo
  chainbrake console --db chainbrake.db
  chainbrake console --policy chainbrake.yaml trace.jsonl

It listens on loopback only, and prints a link that signs you in until it stops.`;

function portOf(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("A port is from 0 to 65535.");
  return Number(text);
}

export function register(program: Command): void {
  program
    .command("console")
    .description("open the web console over a ledger, trace files or the demo")
    .argument("[file...]", "traces to judge and show, in any format that analyze reads")
    .option(
      "--db <file-or-url>",
      "the ledger: a SQLite file or a postgres:// URL (default: ./chainbrake.db, else the hook's)",
    )
    .addOption(policyOption("policy file for the traces; repeat to combine (default: ./chainbrake.yaml)"))
    .addOption(new Option("--demo", "show a week of made-up work").conflicts(["db", "policy"]))
    .addOption(new Option("--port <number>", "the port (default: a free one)").env("PORT").argParser(portOf))
    .option("--tenant <name>", "the ledger's tenant to show")
    .option("--as <name>", "the name that your decisions are recorded under (default: your user name)")
    .addOption(repeatable("--group <name>", "an approver group that you are in; repeat for several"))
    .addHelpText("after", HELP)
    .action(async (files: string[], flags: ConsoleFlags) =>
      (await import("../live/console.ts")).openConsole(files, flags),
    );
}
