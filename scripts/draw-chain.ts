/** Renews docs/images/chain.png from the demo. Run it after `npm run build`. */
import { join } from "node:path";
import { startListener } from "../test/server/process.ts";
import { launchChromium } from "../test/support/chromium.ts";

const root = join(import.meta.dirname, "..");
const demo = await startListener([join(root, "dist/bin.js"), "console", "--demo", "--as", "reviewer"]);
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1360, height: 850 }, deviceScaleFactor: 1.25 });
  await page.goto(demo.url);
  await page.getByRole("link", { name: "ticket-4417" }).click();
  await page.getByRole("region", { name: "Selected step" }).waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(root, "docs/images/chain.png") });
} finally {
  await Promise.all([browser.close(), demo.stop()]);
}
