import { Argument, type Command } from "commander";
import { dbOption } from "../options.ts";

const actions = () => import("../live/outcomes.ts");

const LIST = "chainbrake outcomes list --db chainbrake.db";
const RECONCILE = "chainbrake outcomes reconcile t-1 c3 failed --db chainbrake.db";

export function register(program: Command): void {
  const outcomes = program
    .command("outcomes")
    .description("list and reconcile calls whose outcome is not known")
    .addHelpText("after", `\nExample:\n  ${LIST}\n  ${RECONCILE}`);
  outcomes
    .command("list", { isDefault: true })
    .description("list calls whose outcome was lost or is overdue, oldest first")
    .addOption(dbOption())
    .option("--tenant <name>", "only this tenant's calls")
    .option("--task <id>", "only this task's calls")
    .option("--json", "print JSON, a line for each call")
    .addHelpText("after", `\nExample:\n  ${LIST}`)
    .action(async (options) => (await actions()).listOutcomes(options));
  outcomes
    .command("reconcile <task> <call>")
    .description("record what became of a call; only `failed` frees its share of limits")
    .addArgument(new Argument("<state>", "what the provider's records show").choices(["succeeded", "failed"]))
    .addOption(dbOption())
    .option("--tenant <name>", "the task's tenant (default: default)")
    .option("--as <name>", "who checked (default: your user name)")
    .addHelpText("after", `\nExample:\n  ${RECONCILE}`)
    .action(async (task, id, state, options) => (await actions()).reconcileOutcome({ task, id, state }, options));
}
