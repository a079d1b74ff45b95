import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createGuard, openStore, verifyBundle, verifyLedger } from "../../src/index.ts";
import { ROOT, tempFolder } from "../support/cli.ts";
import { ARC_POLICY, SAMPLE_KEY as key, payment } from "./arc.ts";

const SAMPLES = join(ROOT, "test/fixtures/ledger");

// Before a format's release, `node scripts/make-samples.ts` renews its samples. After it, a failure here needs a migration.
test.each(readdirSync(SAMPLES))(
  "a ledger and a bundle of %s still open, verify and hold their limits",
  async (format) => {
    const folder = tempFolder();
    cpSync(join(SAMPLES, format), folder, { recursive: true });
    const text = (name) => readFileSync(join(folder, name), "utf8");
    const file = join(folder, "ledger.sqlite");
    const bundle = JSON.parse(text("bundle.json"));
    expect((await verifyBundle(bundle, text("ledger.pub"))).problems).toEqual([]);

    const guard = createGuard({
      policy: ARC_POLICY,
      store: await openStore(file, { key }),
      now: () => Date.parse(bundle.exportedAt),
    });
    expect((await (await guard.startTask({ agent: "clerk" })).authorize(payment(11))).allowed).toBe(false);
    await guard.close();
    expect((await verifyLedger(file, { key, heads: [bundle.head] })).problems).toEqual([]);
  },
);
