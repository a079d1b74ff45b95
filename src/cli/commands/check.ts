import type { Command } from "commander";
import { policyOption, policyPaths } from "../options.ts";

const HELP = `
Example:
  chainbrake check --policy chainbrake.yaml
  chainbrake check --policy tools.yaml --policy finance.yaml

Exit codes: 0 the policy is valid, 2 it is not.`;

export function register(program: Command): void {
  program
    .command("check")
    .description("validate a policy")
    .addOption(policyOption())
    .addHelpText("after", HELP)
    .action(async (options: { policy?: string[] }) => {
      const { checkPolicy } = await import("../offline/check-policy.ts");
      await checkPolicy(policyPaths(options.policy));
    });
}
