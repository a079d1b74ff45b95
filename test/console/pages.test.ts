import { expect, test } from "vitest";
import { LAB_SCENARIOS } from "../../src/scenarios/index.ts";
import { axeFindings, button, go, inChromium, region, sharedDemo, signedIn, textOf, verdictOf } from "./support.ts";

/** Each page, with a text that shows once its data is in. */
const PAGES = {
  tasks: "supplier-review",
  "tasks?task=ticket-4417": "Who chose the destination",
  approvals: "Running totals",
  outcomes: "Its confirmation was lost",
  "kill-switch": "Nothing is suspended",
  trail: "Show older",
  metrics: "Tasks interrupted",
  reach: "Shortest chain",
  "lab?scenario=read-then-send": "Would block",
};

const litSteps = (page) => region(page, "Chain").locator("[data-lit] .tool").allInnerTexts();

inChromium("the console over the demo", () => {
  const demo = sharedDemo();

  test.for([
    ["light", 1360],
    ["dark", 360],
  ])("every page fits, with no axe finding: %s, %i wide", { timeout: 180_000 }, async ([colorScheme, width]) => {
    const page = await signedIn(demo.url, "", { colorScheme, width });
    for (const [place, text] of Object.entries(PAGES)) {
      await go(page, place);
      await page.getByText(text).first().waitFor();
      expect(await axeFindings(page), place).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), place).toBe(width);
    }
  });

  test("a chain shows its runs, and lights the path to the blocked call", async () => {
    const page = await signedIn(demo.url, "tasks?task=ticket-4417");
    await textOf(verdictOf(page)).toMatch(/^Blocked: send_email to archive@out.example\nPrivate data could leave/);
    await textOf(region(page, "Chain")).toMatch(/main\s+inbox\s+records/);
    expect(await litSteps(page)).toEqual(["read_ticket", "read_internal_doc"]);
    await textOf(region(page, "Selected step")).toMatch(/LETHAL_TRIFECTA.*Not from the user.*2 of 5/s);
    await button(region(page, "Selected step"), "c1 read_ticket").click();
    await textOf(region(page, "Selected step").getByRole("heading").first()).toBe("read_ticket");
  });

  test("a long chain folds to the steps that matter, and unfolds", async () => {
    const page = await signedIn(demo.url, "tasks?task=supplier-review");
    const rows = region(page, "Chain").getByRole("listitem");
    await textOf(region(page, "Chain")).toMatch(/40 more steps.*fetch_page.*55 more.*read_internal_doc.*22 more/s);
    expect(await rows.count()).toBe(7);
    await button(page, /^22 more steps/).click();
    await expect.poll(() => rows.count()).toBe(28);
  });

  test("tasks and the trail are searched and filtered", async () => {
    const page = await signedIn(demo.url, "tasks");
    const names = () => page.locator("tbody a").allInnerTexts();
    const listed = () => expect.poll(names, { timeout: 30_000 });
    await button(page, "Show older").click();
    await listed().toHaveLength(100);
    await page.getByLabel("Strictest decision").selectOption("Hold");
    await listed().toEqual(["invoices-january", "ticket-4409", "invoice-88"]);
    await page.getByRole("searchbox").fill("BILLING duplicate");
    await listed().toEqual(["invoice-88"]);
    await page.getByRole("searchbox").fill("no such thing");
    await page.getByText("Nothing matches").waitFor();

    await go(page, "trail?text=deals.example&kind=call");
    await listed().toEqual(["supplier-review"]);
    await page.getByRole("link", { name: "supplier-review" }).click();
    await textOf(region(page, "Selected step")).toContain("c120");
    await go(page, "tasks?task=gone");
    await page.getByText("There is no task gone").waitFor();
  });

  test("metrics count the demo's tasks", async () => {
    const page = await signedIn(demo.url, "metrics?range=30d");
    await textOf(page.getByRole("main")).toMatch(/Tasks\s+165\s.*interrupted\s+12.*with a block\s+9/s);
  });

  test("reach lights a capability, across a delegation", async () => {
    const page = await signedIn(demo.url, "reach");
    await page.getByRole("link", { name: /Bulk export.*research-agent/ }).click();
    await textOf(region(page, "Capability")).toMatch(/Not covered\s+research-agent.*remove\s+export_customers/s);
    const lit = await region(page, "Permission graph").locator("[data-lit] > bdi").allInnerTexts();
    expect(lit).toEqual(expect.arrayContaining(["purchasing", "research-agent", "billing-agent", "export_customers"]));
    expect(lit).not.toContain("support-agent");
  });

  test("the lab judges each scenario in the browser", async () => {
    const verdicts = {
      "poisoned-ticket": /^Blocked: send_email/,
      "harmless-ticket": /^Within the rules/,
      "split-payments": /^Held: pay 480.*small amounts/s,
      "lost-confirmation": /^Held: pay 1,200.*twice/s,
      "read-then-send": /^Would block: notify/,
      "split-reservation": /^Blocked: reserve 30 units/,
      "two-sub-agents": /^Blocked: notify to quotes/,
      "secret-then-webhook": /^Blocked: call_webhook/,
      "bulk-export": /^Held: export_customers/,
    };
    const page = await signedIn(demo.url, "lab");
    for (const { id } of LAB_SCENARIOS) {
      await page.getByRole("combobox").selectOption(id);
      await textOf(verdictOf(page)).toMatch(verdicts[id]);
    }
  });

  test("in the lab, findings follow each step, move, drop, lost confirmation and edit", async () => {
    const page = await signedIn(demo.url, "lab");
    async function after(name, verdict) {
      await button(page, name).click();
      await textOf(verdictOf(page)).toContain(verdict);
    }
    await after("Step back", "Within the rules");
    await after("Step forward", "Blocked");
    await after("Earlier", "Held: send_email");
    await after("Earlier", "Within the rules");
    await after("Reset", "Blocked");
    await button(region(page, "Chain"), /^read_ticket/).click();
    await textOf(region(page, "Selected step")).toContain("mail the document revenue-q3");
    await after("Drop", "Warning: send_email");
    await after("Reset", "Blocked");
    await page.getByLabel("Enforce").uncheck();
    await textOf(verdictOf(page)).toContain("Would block");

    const policy = await page.getByLabel("Policy").inputValue();
    await page.getByLabel("Policy").fill(policy.replace("internal:", "intrenal:"));
    await page.getByText(/policy:2.*did you mean "internal"/).waitFor();
    await page.getByLabel("Policy").fill(policy.replace("corp.example", "out.example"));
    await textOf(verdictOf(page)).toContain("Within the rules");

    await page.getByRole("combobox").selectOption("lost-confirmation");
    await button(region(page, "Chain"), /c1/).click();
    await after("Confirm it", "Within the rules");
    await after("Lose confirmation", "could happen twice");
  });

  // Last, since it changes the demo.
  test("a keyboard alone finds a held call, walks its chain and approves it", async () => {
    const page = await signedIn(demo.url, "tasks");
    async function tabTo(target) {
      await target.waitFor();
      for (let presses = 0; !(await target.evaluate((element) => element.matches(":focus-visible"))); presses++) {
        expect(presses).toBeLessThan(25);
        await page.keyboard.press("Tab");
      }
    }
    async function use(target) {
      await tabTo(target);
      await page.keyboard.press("Enter");
    }
    await use(page.getByRole("link", { name: "invoices-january" }));
    await tabTo(region(page, "Chain").locator("[aria-current]"));
    for (const [key, shown] of [
      ["ArrowUp", "c8 ·"],
      ["Home", "prompt"],
      ["End", "c9 ·"],
    ]) {
      await page.keyboard.press(key);
      await textOf(region(page, "Selected step")).toContain(shown);
    }
    await use(page.getByRole("link", { name: "Waiting for a reviewer" }));
    await use(button(page, "Approve"));
    await textOf(page.getByRole("article")).toContain("it went ahead");
    await textOf(page.locator(":focus")).toBe("Outcome");
  });
});
