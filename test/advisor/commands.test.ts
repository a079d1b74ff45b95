import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore, verifyLedger } from "../../src/index.ts";
import { ANYONE, approvalOf, POLICY, setUp } from "../guard/support.ts";
import { cli, fromJsonLines, ROOT, tempFolder, toJsonLines } from "../support/cli.ts";
import { CONCERN, NO_CONCERN, says, scriptedEndpoint } from "./endpoint.ts";

const TRACE = [
  { type: "task", task: "t-1" },
  { type: "call", id: "c1", tool: "readDoc", args: {}, state: "succeeded" },
  { type: "call", id: "c2", tool: "refund", args: { amount: 5 } },
];
const folder = () => tempFolder({ "chainbrake.yaml": JSON.stringify(POLICY), "trace.jsonl": toJsonLines(TRACE) });

test("the documented analyze command adds the model's finding, and sends the key from the environment", async () => {
  const { advisor, requests } = await scriptedEndpoint(CONCERN);
  const [, line = ""] = /^chainbrake (analyze .*)$/m.exec(readFileSync(join(ROOT, "docs/advisor.md"), "utf8")) ?? [];
  const args = line.replace(/http:\S+/, advisor.url).split(" ");
  const options = { cwd: folder(), env: { CHAINBRAKE_ADVISOR_KEY: "ours" } };

  const { code, stdout } = await cli([...args, "--json"], options);
  expect(code).toBe(1);
  const advice = { outcome: "concern", steps: ["c1"], probabilistic: true };
  expect(fromJsonLines(stdout)).toMatchObject([
    {
      verdict: "at_risk",
      steps: [{ codes: [] }, { decision: "require_approval", codes: ["ADVISOR_CONCERN"], advice }],
    },
  ]);
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer ours"]);
  expect((await cli(args, options)).stdout).toContain("A model, which may be wrong, suspects");
  expect((await cli([...args, "--advisor-on-concern", "warn"], options)).code).toBe(0);
});

test.each([
  [["--advisor-model", "m"], "needs both --advisor-url and --advisor-model"],
  [["--advisor-on-failure", "warn"], "needs both --advisor-url and --advisor-model"],
  [["--advisor-model", "m", "--advisor-url", ""], "advisor.url must be an http or https URL"],
])("analyze refuses %j", async (flags, message) => {
  const { code, stderr } = await cli(["analyze", "trace.jsonl", ...flags], { cwd: folder() });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("log shows each opinion, and verify derives every decision without the model", async () => {
  const db = join(tempFolder(), "ledger.db");
  const { advisor, requests } = await scriptedEndpoint(NO_CONCERN, CONCERN, says("nonsense"));
  const { guard, tools } = await setUp({ advisor, store: await openStore(db, { timeoutMs: 30_000 }) });
  await tools.refund({ amount: 1 });
  await guard.approvals.approve(await approvalOf(tools.refund({ amount: 2 })), { by: ANYONE });
  await tools.refund({ amount: 2 });
  await approvalOf(tools.refund({ amount: 3 }));
  await guard.close();

  expect(await verifyLedger(db)).toMatchObject({ whole: true, decisions: 4 });
  expect(requests).toHaveLength(3);
  const { stdout } = await cli(["log", "--db", db]);
  for (const said of ["no concern -> allow", "SPLIT_OPERATION -> require_approval", "invalid -> require_approval"]) {
    expect(stdout).toContain(`-> allow (probabilistic, scripted, prompt 1: ${said})`);
  }
  const failed = await cli(["log", "--db", db, "--json", "--code", "ADVISOR_FAILED"]);
  expect(fromJsonLines(failed.stdout)).toMatchObject([
    { entry: { fact: { state: "denied" }, step: { findings: [] }, advice: { outcome: "invalid" } } },
  ]);
});

test("verify reports a call that ran over a concern with no approval", async () => {
  const db = join(tempFolder(), "ledger.db");
  const { advisor } = await scriptedEndpoint(CONCERN);
  const store = await openStore(db, { timeoutMs: 30_000 });
  // Monitor mode lets the call run, and this store drops the mark that says so.
  const transact: typeof store.transact = (tenant, work) =>
    store.transact(tenant, (real) =>
      work({
        tenant: real.tenant,
        task: (id) => real.task(id),
        append: (task, at, entry) => real.append(task, at, { ...entry, monitored: undefined } as typeof entry),
      }),
    );
  const { guard, tools } = await setUp({ advisor, mode: "monitor", store: { ...store, transact } });
  await tools.refund({ amount: 1 });
  await guard.close();
  expect((await verifyLedger(db)).problems).toEqual([expect.stringContaining("although ADVISOR_CONCERN stopped it")]);
});
