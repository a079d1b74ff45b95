import { Argument, type Command, Option } from "commander";
import { SCOPES } from "../../hooks/locations.ts";
import { HOSTS } from "../../hooks/types.ts";
import { dbOption, policyOption } from "../options.ts";

const actions = () => import("../../hooks/install.ts");

const withGuardOptions = (command: Command): Command =>
  command
    .addOption(dbOption().makeOptionMandatory(false))
    .addOption(policyOption("policy file, beside the host's built-in pack; repeat to combine"))
    .option("--approval-lifetime <duration>", "how long a request can be approved and used (default: 1h)")
    .option("--server <url>", "use this service and its policy, in place of --db")
    .option("--token-file <file>", "holds an agent token of the service, made with --group hooks");

export function register(program: Command): void {
  const hook = program
    .command("hook")
    .description("guard Claude Code or Codex through its hooks")
    .addHelpText("after", "\nExample:\n  chainbrake hook install claude-code");
  const change = (name: string, description: string): Command =>
    hook
      .command(name)
      .description(description)
      .addArgument(new Argument("<host>", "the coding agent").choices(HOSTS))
      .addOption(new Option("--scope <scope>", "whose settings").choices(SCOPES).default("user"))
      .option("--settings <file>", "change this file, in place of the scope's own")
      .addHelpText("after", `\nExample:\n  chainbrake hook ${name} claude-code --scope project`);

  withGuardOptions(change("install", "add the hook to a host's settings (default ledger: ~/.chainbrake/ledger.db)")) //
    .action(async (host, options) => (await actions()).install(host, options));
  change("uninstall", "take the hook out of a host's settings") //
    .action(async (host, options) => (await actions()).uninstall(host, options));

  // For help alone: bin.ts starts these itself, without loading commander.
  for (const host of HOSTS) {
    withGuardOptions(hook.command(host))
      .description(`judge one ${host} event from standard input`)
      .addHelpText("after", `\nExample:\n  chainbrake hook ${host} --db chainbrake.db < event.json`);
  }
}
