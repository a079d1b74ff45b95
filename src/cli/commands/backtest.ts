import { type Command, Option } from "commander";
import type { BacktestOptions } from "../offline/backtest-files.ts";
import { agentOption, repeatable } from "../options.ts";

const HELP = `
Example:
  git show main:chainbrake.yaml > old.yaml
  chainbrake backtest --old old.yaml --new chainbrake.yaml --markdown traces/*.jsonl

Exit codes: 0 no decision changes, 1 a decision changes, 2 bad input or usage.`;

export function register(program: Command): void {
  program
    .command("backtest")
    .description("list the decisions that a change of policy would change")
    .argument("<file...>", "events or a known trace format, plain or gzipped")
    .addOption(repeatable("--old <file>", "the policy in use; repeat to combine").makeOptionMandatory())
    .addOption(repeatable("--new <file>", "the proposed policy; repeat to combine").makeOptionMandatory())
    .addOption(agentOption())
    .option("--json", "print one line of JSON for each change")
    .addOption(new Option("--markdown", "print a table for a pull request").conflicts("json"))
    .addHelpText("after", HELP)
    .action(async (files: string[], options: BacktestOptions) => {
      const { backtestFiles } = await import("../offline/backtest-files.ts");
      await backtestFiles(files, options);
    });
}
