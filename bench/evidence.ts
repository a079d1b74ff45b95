/** Ten times the records may take at most twelve times as long to verify or export. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { exportBundle, verifyLedger } from "../dist/index.js";
import { fill, folder } from "./support/ledgers.ts";
import { report } from "./support/report.ts";

const SMALL = 10_000;
const LARGE = 10 * SMALL;

const fileOf = (events: number): string => join(folder, `${events}.db`);
const commands = {
  verify: async (db: string) => assert.deepEqual((await verifyLedger(db)).problems, []),
  export: (db: string) => exportBundle(db, { task: "past-0" }),
};

/** CPU time, since on a busy machine a long run is interrupted more surely than a short one. */
async function cpuMs(work: () => Promise<unknown>): Promise<number> {
  const before = process.threadCpuUsage();
  await work();
  const { user, system } = process.threadCpuUsage(before);
  return (user + system) / 1000;
}

for (const events of [SMALL, LARGE]) await fill(fileOf(events), events);
for (const [name, command] of Object.entries(commands)) {
  await command(fileOf(SMALL));
  const large = await cpuMs(() => command(fileOf(LARGE)));
  // The mean of ten, so that both sides do the same work and pay for as much garbage.
  let small = 0;
  for (let run = 0; run < 10; run++) small += (await cpuMs(() => command(fileOf(SMALL)))) / 10;
  report(`${name}: records a second of CPU time`, (LARGE / large) * 1000);
  report(`${name}: CPU time for 10 times the records, as a multiple`, large / small, { atMost: 12 });
}
