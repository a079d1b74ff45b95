import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../src/index.ts";
import { cli, fromJsonLines, ROOT, tempFolder } from "../support/cli.ts";
import { approvalOf, codesOf, setUp } from "./support.ts";

vi.setConfig({ testTimeout: 60_000 });

async function onDisk() {
  const db = join(tempFolder(), "ledger.db");
  const store = await openStore(db, { timeoutMs: 30_000 });
  const made = await setUp({ store, tenant: "acme", now: Date.now, approvalLifetimeMs: 600_000 });
  onTestFinished(() => made.guard.close());
  return { ...made, run: (...args: string[]) => cli([...args, "--db", db]) };
}

test("a reviewer lists, reads, approves and rejects held calls", async () => {
  const { tools, run } = await onDisk();
  const payment = { payee: "acct-a", amount: 40, memo: "a\u202eb\u009b" };
  const id = await approvalOf(tools.pay(payment));
  const other = await approvalOf(tools.pay({ payee: "acct-b", amount: 900 }));
  expect(fromJsonLines((await run("approvals", "list", "--json")).stdout)).toMatchObject([{ id: other }, { id }]);
  expect((await run("approvals", "show", id)).stdout).toContain('"memo": "a\\u{202e}b\\u{9b}"');

  expect(await run("approvals", "approve", id)).toMatchObject({ code: 2, stderr: expect.stringContaining("finance") });
  expect((await run("approvals", "approve", id, "--group", "finance", "--further", "50")).code).toBe(0);
  expect((await run("approvals", "reject", other, "--group", "finance", "--note", "No")).code).toBe(0);
  await tools.pay(payment);
  await tools.pay({ payee: "acct-c", amount: 40 });
  expect(await codesOf(tools.pay({ payee: "acct-b", amount: 900 }))).toContain("APPROVAL_REJECTED");
  expect((await run("verify")).code).toBe(0);
});

test("an operator lists and reconciles a lost outcome", async () => {
  const { task, tools, run } = await onDisk();
  await task.authorize({ id: "c1", tool: "refund", args: { amount: 60 } });
  await task.result("c1", "unobserved");
  expect((await run("outcomes")).stdout).toContain("t-1  c1  refund  lost");
  expect((await run("outcomes", "reconcile", "t-1", "c1", "failed", "--tenant", "acme")).code).toBe(0);
  expect(await tools.refund({ amount: 60 })).toBe("refunded");
});

test("an admin suspends and resumes an agent, and is told of a wrong tenant", async () => {
  const { tools, run } = await onDisk();
  expect(await run("suspend", "agent", "support")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--tenant"),
  });
  expect((await run("suspend", "agent", "suport", "--tenant", "acme")).stdout).toContain("Did you mean support?");
  await run("suspend", "agent", "support", "--tenant", "acme", "--as", "admin", "--reason", "Leak");
  expect(await codesOf(tools.readDoc())).toEqual(["SUSPENDED"]);
  expect((await run("suspend")).stdout).toContain("agent support  by admin: Leak");
  await run("resume", "agent", "support", "--tenant", "acme");
  expect(await tools.readDoc()).toBe("Prices");
});

test.for([
  ["support.ts", "library.md", /did not run: it is blocked\.\nLETHAL_TRIFECTA/],
  ["payments.ts", "approvals.md", /paid 400 to acct-4\n$/],
] as const)("the example %s runs, and is the one in %s", async ([file, page, printed]) => {
  const cwd = join(ROOT, "examples/library");
  expect((await promisify(execFile)(process.execPath, [file], { cwd })).stdout).toMatch(printed);
  expect(readFileSync(join(ROOT, "docs", page), "utf8")).toContain(readFileSync(join(cwd, file), "utf8"));
});
