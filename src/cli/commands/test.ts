import type { Command } from "commander";
import { policyOption, policyPaths } from "../options.ts";

const HELP = `
Example:
  chainbrake test --policy chainbrake.yaml cases.yaml

A cases file is a list like this. A step that \`expect\` does not name must pass.
  - name: a refund above the limit is stopped
    events:
      - { type: call, id: c1, tool: refund, args: { amount: 900 } }
    expect:
      c1: { decision: stop, codes: [CUMULATIVE_LIMIT_EXCEEDED] }

Exit codes: 0 every case passes, 1 a case fails, 2 bad input or usage.`;

export function register(program: Command): void {
  program
    .command("test")
    .description("run labelled cases against a policy")
    .argument("<file...>", "lists of cases, in YAML or JSON")
    .addOption(policyOption())
    .addHelpText("after", HELP)
    .action(async (files: string[], options: { policy?: string[] }) => {
      const { testFiles } = await import("../offline/test-files.ts");
      await testFiles(files, policyPaths(options.policy));
    });
}
