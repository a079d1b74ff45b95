import { Argument, type Command } from "commander";
import { dbOption } from "../options.ts";

const actions = () => import("../live/suspensions.ts");

export function register(program: Command): void {
  const command = (name: string, target: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .addArgument(new Argument(target, `what to ${name}`).choices(["task", "agent", "tenant"]))
      .argument("[name]", "the task's id, or the agent's or tenant's name")
      .addOption(dbOption())
      .option("--tenant <name>", "the tenant of the task or agent (default: default)")
      .option("--as <name>", "who does it (default: your user name)")
      .option("--reason <text>", "kept in the ledger")
      .addHelpText("after", `\nExample:\n  chainbrake ${name} agent support --db chainbrake.db`);

  command("suspend", "[target]", "stop every call of a task, agent or tenant; alone, list what is suspended")
    .option("--json", "list as JSON, a line for each")
    .action(async (target, name, options) => {
      const { listSuspensions, turnSwitch } = await actions();
      await (target ? turnSwitch("suspend", target, name, options) : listSuspensions(options));
    });
  command("resume", "<target>", "lift a suspension").action(async (target, name, options) =>
    (await actions()).turnSwitch("resume", target, name, options),
  );
}
