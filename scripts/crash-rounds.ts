/**
 * Usage, after a build: node scripts/crash-rounds.ts [ROUNDS] [postgres]
 * Kills a guard under load, and audits its ledger after each kill.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crashRounds } from "../test/ledger/payers.ts";
import { startPostgres } from "../test/support/postgres.ts";

/** Each audit replays its whole ledger, so on one ledger the time would grow with the square of the rounds. */
const ROUNDS_PER_LEDGER = 25;

const rounds = Number(process.argv[2] ?? 200);
const folder = mkdtempSync(join(tmpdir(), "chainbrake-crash-"));
process.env.XDG_STATE_HOME = folder;
const postgres = process.argv[3] === "postgres" ? await startPostgres() : undefined;
try {
  for (let done = 0; done < rounds; ) {
    const kills = Math.min(ROUNDS_PER_LEDGER, rounds - done);
    const location = (await postgres?.newDatabase()) ?? join(folder, `${done}.db`);
    const { answered, allowed } = await crashRounds(location, kills);
    done += kills;
    console.log(`${done} kills: ${answered} more decisions (${allowed} allowed), none lost, whole after each kill.`);
  }
} finally {
  await postgres?.stop();
}
rmSync(folder, { recursive: true });
