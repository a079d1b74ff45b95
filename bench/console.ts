/**
 * How long the console takes to open a view in Chromium, on the demo's data and with a million events stored.
 * `node bench/console.ts 100000` stores fewer.
 */
import { join } from "node:path";
import type { Page } from "playwright-core";
import { createGuard, openStore } from "../dist/index.js";
import { startListener } from "../test/server/process.ts";
import { hasChromium, launchChromium } from "../test/support/chromium.ts";
import { fill, folder, policyFile } from "./support/ledgers.ts";
import { bestOf, report } from "./support/report.ts";

const BIN = join(import.meta.dirname, "../dist/bin.js");
const STORED = Number(process.argv[2] ?? 1_000_000);
const CALLS = 1000;
const ROUNDS = 9;
/** Nielsen's limits: a reaction that seems instant, and a wait that does not break the flow of thought. */
const INSTANT_MS = 100;
const UNBROKEN_MS = 1000;

/** Its last call sends private data outside, so there is a finding to show. */
async function addLongChain(db: string): Promise<void> {
  const guard = createGuard({ policy: policyFile, store: await openStore(db, { timeoutMs: 60_000 }) });
  const task = await guard.startTask({ id: "long", agent: "support" });
  for (let order = 0; order < CALLS / 2; order++) {
    const to = order === CALLS / 2 - 1 ? "desk@out.example" : "desk@corp.example";
    await task.call({ tool: "read_order", args: { order } }, () => ({ status: "shipped" }));
    await task.call({ tool: "send_mail", args: { to, body: `Order ${order}` } }, () => "sent");
  }
  await guard.close();
}

/** From following a link, with nothing read before, until the view is laid out. */
async function timeLink(page: Page, place: string, selector: string): Promise<number> {
  await page.evaluate(() => location.assign("#/outcomes"));
  await page.reload();
  await page.locator(".empty, tbody").waitFor();
  return page.evaluate(
    ([place, selector]) =>
      new Promise<number>((done) => {
        const start = performance.now();
        new MutationObserver(() => {
          if (document.querySelector(selector)?.getBoundingClientRect()) done(performance.now() - start);
        }).observe(document.body, { childList: true, subtree: true });
        location.assign(`#/${place}`);
      }),
    [place, selector],
  );
}

async function compare(name: string, selector: string, ...views: [Page, string][]): Promise<void> {
  const times = views.map((): number[] => []);
  // In turns, so that a busy moment slows both alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, [page, place]] of views.entries()) times[index].push(await timeLink(page, place, selector));
  }
  const [small, large] = times.map((list) => list.sort((a, b) => a - b)[(ROUNDS - 1) / 2]);
  const [page] = views[1];
  report(`${name}: ms from a click, the demo's`, small);
  report(`${name}: ms from a click, large ledger`, large, { atMost: INSTANT_MS });
  report(`${name}: times the demo's`, large / small, { atMost: 3 });
  const loading = await bestOf(3, () => page.reload().then(() => page.locator(selector).first().waitFor()));
  report(`${name}: ms with the page's load, large ledger`, loading, { atMost: UNBROKEN_MS });
}

async function measure(): Promise<void> {
  const db = join(folder, "console.db");
  await addLongChain(db);
  await fill(db, STORED);
  report("events in the large ledger, at least", STORED);

  const servers = await Promise.all([["--demo"], ["--db", db]].map((args) => startListener([BIN, "console", ...args])));
  const browser = await launchChromium();
  try {
    const context = await browser.newContext();
    const [demo, large] = [await context.newPage(), await context.newPage()];
    await Promise.all([demo.goto(servers[0].url), large.goto(servers[1].url)]);
    await compare("task list", "tr.linked", [demo, "tasks"], [large, "tasks"]);
    await compare(
      "chain of 1,000 calls (the demo's has 120)",
      ".node",
      [demo, "tasks?task=supplier-review"],
      [large, "tasks?task=long"],
    );
  } finally {
    await Promise.all([browser.close(), ...servers.map((server) => server.stop())]);
  }
}

if (hasChromium) await measure();
else console.log("  skipped: chromium is not installed");
