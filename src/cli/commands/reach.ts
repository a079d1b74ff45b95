import type { Command } from "commander";
import type { ReachOptions } from "../offline/reach-policy.ts";
import { agentOption, policyOption } from "../options.ts";

const HELP = `
Example:
  chainbrake reach --policy chainbrake.yaml
  chainbrake reach --policy chainbrake.yaml --json traces/*.jsonl

Exit codes: 0 every capability is covered, 1 one is not (with --strict: there is one), 2 bad input or usage.`;

export function register(program: Command): void {
  program
    .command("reach")
    .description("show what the agents' rights combine into, before anything runs")
    .argument("[trace...]", "recorded runs, to list the rights that were never used")
    .addOption(policyOption())
    .addOption(agentOption())
    .option("--json", "print the graph and the capabilities as JSON")
    .option("--strict", "fail on covered capabilities too")
    .addHelpText("after", HELP)
    .action(async (traces: string[], options: ReachOptions) => {
      const { reachPolicy } = await import("../offline/reach-policy.ts");
      await reachPolicy(traces, options);
    });
}
