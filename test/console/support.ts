import axe from "axe-core";
import type { BrowserContext } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished } from "vitest";
import { startListener } from "../server/process.ts";
import { hasChromium, launchChromium } from "../support/chromium.ts";
import { BIN } from "../support/cli.ts";

const PATIENCE_MS = 30_000;

/** One window for a suite, since each is slow to open. Tabs do not share a sign-in. */
let context: BrowserContext;

/** A suite that has a browser, or is skipped. */
export function inChromium(name, suite) {
  describe.skipIf(!hasChromium)(hasChromium ? name : `${name} (skipped: chromium is not installed)`, () => {
    beforeAll(async () => {
      const browser = await launchChromium();
      context = await browser.newContext();
      context.setDefaultTimeout(PATIENCE_MS);
      // A window closes with its last tab.
      await context.newPage();
      return () => browser.close();
    });
    suite();
  });
}

/** The test fails if the page throws, breaks its content security policy, opens a dialog or asks another host. */
export async function visit(url, { colorScheme = "light", width = 1360 } = {}) {
  const page = await context.newPage();
  await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize({ width, height: 800 })]);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()));
  await page.exposeFunction("reportViolation", (text) => faults.push(text));
  await page.addInitScript(() =>
    addEventListener("securitypolicyviolation", (event) => reportViolation(`${event.violatedDirective} violated`)),
  );
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const go = (page, place) => page.evaluate((hash) => location.assign(hash), `#/${place}`);

export async function signedIn(link, place, options?) {
  const page = await visit(link, options);
  await page.getByRole("navigation").waitFor();
  await go(page, place);
  return page;
}

export const linkFor = ({ url }, { token }) => `${url}/#token=${token}`;
export const button = (within, name) => within.getByRole("button", { name, exact: typeof name === "string" });
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const verdictOf = (page) => page.getByRole("status", { name: "Verdict" });

/** Polls what a person would read there. */
export const textOf = (locator) => expect.poll(() => locator.innerText(), { timeout: PATIENCE_MS });

export async function downloaded(page, trigger) {
  const [download] = await Promise.all([page.waitForEvent("download"), trigger.click()]);
  return download;
}

/** Every finding of axe, however slight. */
export async function axeFindings(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  return violations.map(({ id, impact, nodes }) => `${impact} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

/** `chainbrake console`, for the running test alone. Its `url` signs in. */
export async function ownConsole(args, { bin = BIN, env = {} } = {}) {
  const running = await startListener([bin, "console", ...args], env);
  onTestFinished(() => running.stop());
  return running;
}

export function sharedDemo() {
  const demo = {};
  beforeAll(async () => void Object.assign(demo, await startListener([BIN, "console", "--demo"])));
  afterAll(() => demo.stop());
  return demo;
}
