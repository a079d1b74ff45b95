import type { Command } from "commander";
import type { VerifyFlags } from "../evidence/verify.ts";
import { dbOption, repeatable } from "../options.ts";

const HELP = `
Example:
  chainbrake verify --db chainbrake.db --save-heads heads.json
  chainbrake verify --db chainbrake.db --heads heads.json
  chainbrake verify --bundle task.json --public-key ledger.pub

Exit codes: 0 whole, 1 not whole, 2 bad usage or no key.`;

export function register(program: Command): void {
  program
    .command("verify")
    .description("check a ledger or a bundle, and derive each decision again")
    .addOption(dbOption().makeOptionMandatory(false).conflicts(["bundle", "publicKey"]))
    .addOption(repeatable("--head <tenant:seq:hash>", "a head printed earlier, which the chain must pass through"))
    .option("--heads <file>", "a file of such heads, from --save-heads")
    .option("--save-heads <file>", "check the heads in this file, if it exists, then write the new ones to it")
    .option("--bundle <file>", "a bundle from chainbrake export")
    .option("--public-key <file>", "the key that checks the bundle")
    .option("--json", "print the result as JSON")
    .addHelpText("after", HELP)
    .action(async (flags: VerifyFlags) => (await import("../evidence/verify.ts")).verify(flags));
}
