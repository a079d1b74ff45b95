/** Usage: node scripts/crash-rounds.ts [ROUNDS] [EMPTY_DATABASE]. Kills a guard under load, and audits the ledger after each kill. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crashRounds } from "../test/ledger/payers.ts";

const folder = mkdtempSync(join(tmpdir(), "chainbrake-crash-"));
const [rounds = "200", location = join(folder, "ledger.db")] = process.argv.slice(2);
const { answered, allowed } = await crashRounds(location, Number(rounds));
console.log(
  `${rounds} kills, ${answered} answered decisions (${allowed} allowed): none lost, no limit passed, whole after each.`,
);
rmSync(folder, { recursive: true });
