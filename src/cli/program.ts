import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { ChainbrakeError, messageOf } from "../errors.ts";
import { register as analyze } from "./commands/analyze.ts";
import { register as approvals } from "./commands/approvals.ts";
import { register as backtest } from "./commands/backtest.ts";
import { register as check } from "./commands/check.ts";
import { register as webConsole } from "./commands/console.ts";
import { register as demo } from "./commands/demo.ts";
import { register as doctor } from "./commands/doctor.ts";
import { register as exportTask } from "./commands/export.ts";
import { register as hook } from "./commands/hook.ts";
import { register as init } from "./commands/init.ts";
import { register as log } from "./commands/log.ts";
import { register as outcomes } from "./commands/outcomes.ts";
import { register as proxy } from "./commands/proxy.ts";
import { register as prune } from "./commands/prune.ts";
import { register as reach } from "./commands/reach.ts";
import { register as reset } from "./commands/reset.ts";
import { register as serve } from "./commands/serve.ts";
import { register as suspend } from "./commands/suspend.ts";
import { register as test } from "./commands/test.ts";
import { register as token } from "./commands/token.ts";
import { register as verify } from "./commands/verify.ts";
import { safeLines, safeText } from "./terminal.ts";

const FOOTER = `
Example:
  chainbrake demo
  chainbrake analyze --policy chainbrake.yaml trace.jsonl

Exit codes: 0 nothing stopped, 1 a finding or a failed check, 2 bad input or usage.`;

function createProgram(): Command {
  const program = new Command("chainbrake")
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .showHelpAfterError("Add --help for the options and an example.")
    .addHelpText("after", FOOTER);
  // One line for each command, in the order that --help lists them.
  demo(program);
  init(program);
  check(program);
  analyze(program);
  test(program);
  backtest(program);
  reach(program);
  hook(program);
  doctor(program);
  proxy(program);
  reset(program);
  serve(program);
  token(program);
  webConsole(program);
  approvals(program);
  outcomes(program);
  suspend(program);
  log(program);
  verify(program);
  exportTask(program);
  prune(program);
  return program;
}

/** Exit 1 means a finding, so no failure of chainbrake itself may end with it. */
function reportFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const message = messageOf(error);
  const shown = error instanceof ChainbrakeError ? safeLines(message) : `unexpected error: ${safeText(message)}`;
  console.error(`chainbrake: ${shown}`);
  return 2;
}

export async function run(argv: string[]): Promise<void> {
  process.on("uncaughtException", (error) => process.exit(reportFailure(error)));
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // The reader has seen enough, as with `| head`.
    process.exit(error.code === "EPIPE" ? process.exitCode : reportFailure(error));
  });
  try {
    await createProgram().parseAsync(argv);
  } catch (error) {
    process.exitCode = reportFailure(error);
  }
}
