import type { Command } from "commander";
import { addAdvisorFlags } from "../advisor-options.ts";
import type { AnalyzeOptions } from "../offline/analyze-files.ts";
import { agentOption, policyOption } from "../options.ts";

const HELP = `
Example:
  chainbrake analyze --policy chainbrake.yaml trace.jsonl
  chainbrake analyze --json --summary-json metrics.json traces/*.jsonl.gz

Exit codes: 0 nothing stopped, 1 a step needs approval or is blocked, 2 bad input or usage.`;

export function register(program: Command): void {
  const command = program
    .command("analyze")
    .description("judge recorded or planned tool chains")
    .argument("<file...>", "events or a known trace format, plain or gzipped")
    .addOption(policyOption())
    .addOption(agentOption())
    .option("--json", "print one line of JSON for each chain; the summary goes to standard error")
    .option("--all", "draw every chain and every step")
    .option("--summary-json <file>", "also write the summary's metrics to this file")
    .addHelpText("after", HELP)
    .action(async (files: string[], options: AnalyzeOptions) => {
      (await import("../young-heap.ts")).capYoungHeap();
      const { analyzeFiles } = await import("../offline/analyze-files.ts");
      await analyzeFiles(files, options);
    });
  addAdvisorFlags(command);
}
