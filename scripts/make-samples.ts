/** Writes a ledger and a bundle in the current format. Once a format is released, its samples stay as they are. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportBundle, ledgerPublicKey, openStore } from "../src/index.ts";
import { SCHEMA_VERSION } from "../src/ledger/schema.ts";
import { recordArc, SAMPLE_KEY } from "../test/evidence/arc.ts";

const folder = join(import.meta.dirname, `../test/fixtures/ledger/format-${SCHEMA_VERSION}`);
const file = join(folder, "ledger.sqlite");
const key = SAMPLE_KEY;

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
await (await recordArc(await openStore(file, { key }))).close();
writeFileSync(join(folder, "bundle.json"), `${JSON.stringify(await exportBundle(file, { key, task: "arc" }))}\n`);
writeFileSync(join(folder, "ledger.pub"), await ledgerPublicKey(file, { key }));
