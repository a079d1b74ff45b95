import { Argument, type Command } from "commander";
import { HOSTS } from "../../hooks/types.ts";

export function register(program: Command): void {
  program
    .command("doctor")
    .description("check that the installed hook runs, and that it stops what it should")
    .addArgument(new Argument("[host]", "only this coding agent").choices(HOSTS))
    .addHelpText("after", "\nExample:\n  chainbrake doctor")
    .action(async (host) => (await import("../../hooks/doctor.ts")).doctor(host));
}
