import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createGuard, openStore } from "../../src/index.ts";
import { CONCERN, scriptedEndpoint } from "../advisor/endpoint.ts";
import { POLICY } from "../server/support.ts";
import { cli, ROOT, tempFolder } from "../support/cli.ts";
import {
  axeFindings,
  button,
  downloaded,
  go,
  inChromium,
  ownConsole,
  region,
  signedIn,
  textOf,
  verdictOf,
} from "./support.ts";

const example = (name) => join(ROOT, "examples/quickstart", name);

test.for([
  [[], "try --demo"],
  [["--db", "missing.db"], "missing.db"],
  [["--demo", "trace.jsonl"], "not several"],
  [["--policy", example("policy.yaml"), "broken.jsonl"], "broken.jsonl"],
  [["--demo", "--port", "70000"], "65535"],
])("console %j is refused, with its cause", async ([args, cause]) => {
  const cwd = tempFolder({ "broken.jsonl": '{"type":' });
  const { code, stderr } = await cli(["console", ...args], { cwd, env: { HOME: cwd } });
  expect(stderr).toContain(cause);
  expect(code).toBe(2);
});

inChromium("chainbrake console", () => {
  test("an installed package shows trace files, and triages them to a passing case", async () => {
    const cwd = tempFolder();
    const installed = join(cwd, "node_modules/chainbrake");
    for (const part of ["package.json", "dist"]) cpSync(join(ROOT, part), join(installed, part), { recursive: true });
    const policy = ["--policy", example("policy.yaml")];
    const { url } = await ownConsole([...policy, example("trace.jsonl")], { bin: join(installed, "dist/bin.js") });
    const page = await signedIn(url, "tasks");
    expect(page.url()).not.toContain("token");
    await page.getByRole("row", { name: "Would block" }).getByRole("link").first().click();
    await textOf(region(page, "Selected step")).toMatch(/Would block.*Arguments/s);
    expect(await page.getByRole("navigation").innerText()).not.toContain("Approvals");
    await (await downloaded(page, button(page, /^Outside influence/))).saveAs(join(cwd, "case.yaml"));
    expect(await cli(["test", ...policy, "case.yaml"], { cwd })).toMatchObject({ code: 0 });
  });

  test("the hook's ledger is found, says that it is empty, then fills, with a model's opinion kept apart", async () => {
    const HOME = tempFolder({ ".chainbrake/.keep": "" });
    const db = join(HOME, ".chainbrake/ledger.db");
    const { advisor } = await scriptedEndpoint(CONCERN);
    const guard = createGuard({ policy: POLICY, store: await openStore(db, { timeoutMs: 30_000 }), advisor });
    const page = await signedIn(
      (await ownConsole(["--as", "auditor", "--group", "finance"], { env: { HOME } })).url,
      "tasks",
    );
    await page.getByText("The ledger is empty").waitFor();

    const task = await guard.startTask({ id: "advised" });
    const request = { tool: "wire", args: { amount: 5 } };
    expect((await task.authorize(request)).allowed).toBe(false);
    await page.getByRole("link", { name: "advised" }).click();
    await textOf(verdictOf(page)).toContain("passes a limit");
    await textOf(region(page, "Second opinion")).toMatch(/Probabilistic.*may be wrong.*SPLIT_OPERATION.*scripted/s);
    expect(await page.locator("details").count()).toBe(1);
    expect(await axeFindings(page)).toEqual([]);

    await page.getByRole("link", { name: "Review the request" }).click();
    await textOf(page.getByRole("article")).toMatch(
      /Probabilistic.*lifts.*CUMULATIVE_LIMIT_EXCEEDED.*ADVISOR_CONCERN/s,
    );
    await button(page, "Approve").click();
    await page.getByText("Approved by auditor").waitFor();
    expect((await task.authorize(request)).allowed).toBe(true);
    await go(page, "reach");
    await textOf(region(page, "Permission graph")).toContain("send_mail");
    await guard.close();
    expect(await cli(["verify", "--db", db])).toMatchObject({ code: 0 });
  });

  test("a withheld result is not passed off as a call that did not run", async () => {
    const db = join(tempFolder(), "ledger.db");
    const tools = { payroll: { effect: "write", returns: ["private"], outputGate: true } };
    const agents = { clerk: { tools: ["*"] }, boss: { tools: ["*"], principals: ["board"] } };
    const guard = createGuard({
      policy: { version: 1, tools, agents },
      store: await openStore(db, { timeoutMs: 30_000 }),
    });
    const task = await guard.startTask({ id: "t", agent: "clerk" });
    await expect(task.call({ tool: "payroll", args: {} }, () => "salaries")).rejects.toMatchObject({ ran: true });
    await guard.close();
    const page = await signedIn((await ownConsole(["--db", db])).url, "tasks?task=t");
    await textOf(verdictOf(page)).toMatch(/^Held: the result of payroll.*The call ran/s);
    await textOf(region(page, "Chain")).toMatch(/ran, result withheld\s+Held/);
    await go(page, "reach");
    await textOf(region(page, "Permission graph")).toMatch(/Started by\s+board\s+\(anyone\)/);
  });

  test("reach keeps a large policy short, and still pictures the shortest chain", async () => {
    const tools = Object.fromEntries(
      Array.from({ length: 40 }, (_, n) => [`read_${n}`, { effect: "read", returns: ["private", "untrusted"] }]),
    );
    const cwd = tempFolder({
      "policy.json": JSON.stringify({ version: 1, tools: { ...tools, way_out: { effect: "send", to: ["to"] } } }),
    });
    const { url } = await ownConsole(["--policy", join(cwd, "policy.json"), example("trace.jsonl")]);
    const page = await signedIn(url, "reach");
    await textOf(region(page, "Permission graph")).toMatch(/11 not shown.*way_out/s);
    expect(await region(page, "Capability").innerText()).not.toContain("read_39");
    expect(await axeFindings(page)).toEqual([]);
    await page.getByText("and 36 more").first().click();
    await textOf(region(page, "Capability")).toContain("read_39");
  });

  test("a finding too old to be shown is still the verdict", async () => {
    const events = [
      { type: "task", task: "long" },
      { type: "call", id: "first", tool: "pay", args: { amount: 500 }, state: "succeeded" },
      ...Array.from({ length: 10_000 }, () => ({ type: "prompt", text: "Go on" })),
    ];
    const cwd = tempFolder({
      "policy.json": JSON.stringify(POLICY),
      "trace.jsonl": events.map((event) => JSON.stringify(event)).join("\n"),
    });
    const { url } = await ownConsole(["--policy", join(cwd, "policy.json"), join(cwd, "trace.jsonl")]);
    const page = await signedIn(url, "tasks?task=long");
    await textOf(verdictOf(page)).toMatch(/^Findings before the steps shown.*passes a limit/s);
  });

  test.for([
    ["the destination", [true, false]],
    ["every page of docs.example", [true, true]],
  ])("a reviewer can also clear %s", async ([offer, allowed]) => {
    const db = join(tempFolder(), "ledger.db");
    const policy = { ...POLICY, tools: { ...POLICY.tools, fetch: { effect: "read", to: ["url"] } } };
    const guard = createGuard({ policy, store: await openStore(db, { timeoutMs: 30_000 }) });
    const task = await guard.startTask({ host: "hook" });
    const fetch = (path) => task.authorize({ tool: "fetch", args: { url: `https://docs.example/${path}` } });
    await task.call({ tool: "read_mail", args: {} }, () => "hello");
    await fetch("first");
    const page = await signedIn((await ownConsole(["--db", db])).url, "approvals");
    await page.getByLabel(offer).check();
    await button(page, "Approve").click();
    await page.getByText("Approved by").waitFor();
    await fetch("first");
    expect([(await fetch("first")).allowed, (await fetch("second")).allowed]).toEqual(allowed);
    await guard.close();
  });
});
