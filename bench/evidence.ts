/** Ten times the records may take at most twelve times as long to verify or export. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { exportBundle, verifyLedger } from "../dist/index.js";
import { fill, folder } from "./support/ledgers.ts";
import { bestOf, report } from "./support/report.ts";

const SMALL = 10_000;
const LARGE = 10 * SMALL;

const fileOf = (events: number): string => join(folder, `${events}.db`);
const commands = {
  verify: async (db: string) => assert.deepEqual((await verifyLedger(db)).problems, []),
  export: (db: string) => exportBundle(db, { task: "past-0" }),
};

for (const events of [SMALL, LARGE]) await fill(fileOf(events), events);
for (const [name, command] of Object.entries(commands)) {
  const small = await bestOf(4, () => command(fileOf(SMALL)));
  const large = await bestOf(2, () => command(fileOf(LARGE)));
  report(`${name}: records a second`, (LARGE / large) * 1000);
  report(`${name}: time for 10 times the records, as a multiple`, large / small, { atMost: 12 });
}
