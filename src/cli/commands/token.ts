import { type Command, Option } from "commander";
import { ROLES } from "../../server/types.ts";
import { dbOption, repeatable } from "../options.ts";

const HELP = `
Example:
  chainbrake token create --db chainbrake.db --name support --role agent
  chainbrake token create --db chainbrake.db --name on-call --role reviewer --group finance
  chainbrake token list --db chainbrake.db
  chainbrake token revoke support --db chainbrake.db`;

const actions = () => import("../service/tokens.ts");

export function register(program: Command): void {
  const token = program.command("token").description("create, list and revoke the service's bearer tokens");
  token.addHelpText("afterAll", HELP);
  token
    .command("create")
    .description("print a new token, which cannot be shown again")
    .addOption(dbOption())
    .requiredOption("--name <name>", "the agent or person that it stands for")
    .addOption(new Option("--role <role>", "what it may do").choices(ROLES).makeOptionMandatory())
    .option("--tenant <name>", "its tenant (default: default)")
    .addOption(repeatable("--group <name>", "an approver group that its holder is in; repeat for several"))
    .action(async (flags) => (await actions()).create(flags));
  token
    .command("list")
    .description("list the tokens in force")
    .addOption(dbOption())
    .option("--tenant <name>", "only this tenant's")
    .option("--json", "a line of JSON for each")
    .action(async (flags) => (await actions()).list(flags));
  token
    .command("revoke")
    .description("end a token, in every running service")
    .argument("<id-or-name>", "as token list shows it")
    .addOption(dbOption())
    .option("--tenant <name>", "its tenant, where several have a token of that name")
    .action(async (wanted, flags) => (await actions()).revoke(wanted, flags));
}
