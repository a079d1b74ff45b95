/** Usage: node scripts/simulate.ts [SEEDS] [ROUNDS] [FIRST_SEED]. Runs the guard's simulation in memory and on SQLite. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { simulate } from "../test/reliability/simulation/index.ts";

const [seeds = 100, rounds = 1000, first = 1] = process.argv.slice(2).map(Number);
const totals: Record<string, number> = {};

for (let seed = first; seed < first + seeds; seed++) {
  const folder = mkdtempSync(join(tmpdir(), "chainbrake-simulation-"));
  for (const db of [undefined, join(folder, "ledger.db")]) {
    const { violations, counts } = await simulate({ seed, rounds, db });
    if (violations.length > 0) {
      console.error(`Seed ${seed}, ${db ?? "in memory"}:\n${violations.slice(0, 20).join("\n")}`);
      process.exit(1);
    }
    for (const [what, count] of Object.entries(counts)) totals[what] = (totals[what] ?? 0) + count;
  }
  rmSync(folder, { recursive: true });
  console.log(`Seed ${seed} held.`);
}
console.table(totals);
console.log(`${seeds} seeds of ${rounds} rounds on each store: every invariant held.`);
