import type { Command } from "commander";
import { ChainbrakeError } from "../../errors.ts";
import { parseDuration } from "../../policy/duration.ts";
import { dbOption } from "../options.ts";
import { print } from "../terminal.ts";

const HELP = `
Example:
  chainbrake prune --db chainbrake.db --older-than 90d --dry-run`;

interface PruneFlags {
  db: string;
  olderThan: string;
  tenant?: string;
  dryRun?: true;
}

async function prune({ db, olderThan, tenant, dryRun }: PruneFlags): Promise<void> {
  const age = parseDuration(olderThan);
  if (age === undefined)
    throw new ChainbrakeError("INVALID_USAGE", "--older-than takes a duration such as 24h or 90d.");
  const { pruneLedger } = await import("../../evidence/prune.ts");
  const { counted } = await import("../render/text.ts");
  const { tasks, records, kept } = await pruneLedger(db, { before: Date.now() - age, tenant, dryRun });
  await print(`${dryRun ? "Would drop" : "Dropped"} ${counted(tasks, "task")} with ${counted(records, "record")}.\n`);
  if (kept > 0)
    await print(`Kept ${counted(kept, "old task")} with an unknown outcome, an open approval or a suspension.\n`);
}

export function register(program: Command): void {
  program
    .command("prune")
    .description("drop old tasks from the ledger, leaving the rest verifiable")
    .addOption(dbOption())
    .requiredOption("--older-than <duration>", "drop tasks with no record for this long, such as 90d")
    .option("--tenant <name>", "only this tenant's")
    .option("--dry-run", "only count them")
    .addHelpText("after", HELP)
    .action(prune);
}
