import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createGuard, openStore } from "../../src/index.ts";
import { direct } from "../ledger/direct.ts";
import { BIN, cli, fromJsonLines, ROOT, tempFolder } from "../support/cli.ts";
import { eachDatabase } from "../support/stores.ts";
import { ARC_POLICY, MARKER, recordArc } from "./arc.ts";

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  );

async function folderWithLedger() {
  const cwd = tempFolder();
  await (await recordArc(await openStore(join(cwd, "chainbrake.db")))).close();
  return { cwd, run: (line) => cli(line.split(" "), { cwd }) };
}

eachDatabase(({ name, open, newDatabase, postgres }) => {
  test("a marker in prompts, arguments, results and errors is nowhere in the files, the log or an export", async () => {
    const db = await newDatabase();
    await recordArc(await open(db));
    const printed = await Promise.all(
      [["log"], ["log", "--json"], ["export", "--task", "arc"]].map((args) => cli([...args, "--db", db])),
    );
    for (const { stdout } of printed) {
      expect(stdout).toContain("a@outside.example");
      expect(stdout).not.toContain(MARKER);
    }
    const files = filesUnder(name === "sqlite" ? dirname(db) : postgres().data);
    const holding = (text) => files.filter((file) => readFileSync(file).includes(text));
    expect(holding("a@outside.example")).not.toEqual([]);
    expect(holding(MARKER)).toEqual([]);
  });

  test("verify exits 0, and 1 once a record is changed", async () => {
    const db = await newDatabase();
    await recordArc(await open(db));
    const whole = await cli(["verify", "--db", db]);
    expect(whole).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Whole.*\nAttested: 8 .*rush.\nhead default:/),
    });
    const head = whole.stdout.match(/head (.*)/)[1];
    expect((await cli(["verify", "--db", db, "--head", head])).code).toBe(0);
    expect((await cli(["verify", "--db", db, "--head", head.replace(/:\d+:/, ":999:")])).code).toBe(1);
    await direct(db, "UPDATE records SET body = body || ' ' WHERE seq = 3");
    expect(await cli(["verify", "--db", db])).toMatchObject({ code: 1, stdout: expect.stringContaining("record 3") });
  });
});

test("log filters, and shows names as text", async () => {
  const { cwd, run } = await folderWithLedger();
  const guard = createGuard({
    policy: ARC_POLICY,
    store: await openStore(join(cwd, "chainbrake.db")),
    tenant: "other",
  });
  await guard.startTask({ id: "\x1b[2Jx" });
  await guard.close();
  const log = async (flags) => fromJsonLines((await run(`log --db chainbrake.db --json ${flags}`)).stdout);
  expect(await log("--decision block")).toMatchObject([{ entry: { fact: { id: "over" } } }]);
  expect(await log("--tool pay --task arc --since 1h")).toHaveLength(2);
  expect(await log("--code LETHAL_TRIFECTA")).toHaveLength(3);
  expect(await log("--since 2999-01-01")).toEqual([]);
  expect(await log("--task earlier --last 2")).toMatchObject([{ seq: 3 }, { seq: 4 }]);
  expect((await run("log --db chainbrake.db --tenant other")).stdout).toMatch(
    /other#1 {2}\\u\{1b\}\[2Jx {2}task started\n$/,
  );
});

test("log shows a call under a suspension as blocked, and says when nothing matches", async () => {
  const { cwd, run } = await folderWithLedger();
  const guard = createGuard({ policy: ARC_POLICY, store: await openStore(join(cwd, "chainbrake.db")) });
  const task = await guard.startTask({ id: "halted" });
  await guard.suspend({ target: "task", name: "halted", by: "operator" });
  await expect(task.call({ tool: "pay", args: { amount: 1 } }, () => "paid")).rejects.toThrow("SUSPENDED");
  await guard.close();
  const log = async (flags) => (await run(`log --db chainbrake.db --task halted ${flags}`)).stdout;
  expect(await log("--decision block --code SUSPENDED --tool pay")).toContain("-> block SUSPENDED");
  expect(await log("--decision allow")).toBe("No record matches.\n");
});

test("saving heads does not erase those that show a return to an older copy", async () => {
  const { cwd, run } = await folderWithLedger();
  const path = (name) => join(cwd, name);
  copyFileSync(path("chainbrake.db"), path("older.db"));
  const save = () => run("verify --db chainbrake.db --save-heads heads.json");
  expect((await save()).code).toBe(0);
  await run("suspend tenant --db chainbrake.db");
  expect((await save()).code).toBe(0);
  const saved = readFileSync(path("heads.json"), "utf8");
  copyFileSync(path("older.db"), path("chainbrake.db"));
  expect((await save()).code).toBe(1);
  expect(readFileSync(path("heads.json"), "utf8")).toBe(saved);
});

test("bad usage exits 2 and creates nothing; a file that is no ledger or bundle exits 1", async () => {
  const { cwd, run } = await folderWithLedger();
  await run("export --db chainbrake.db --public-key --out ledger.pub");
  writeFileSync(join(cwd, "junk"), "junk\n".repeat(500));
  const before = readdirSync(cwd);
  for (const [line, code, message] of [
    ["verify --db absent.db", 2, /no ledger at absent.db/],
    ["log --db absent.db", 2, /no ledger/],
    ["verify", 2, /needs --db/],
    ["verify --db chainbrake.db --heads junk", 2, /not a file of heads/],
    ["verify --db chainbrake.db --save-heads chainbrake.db", 2, /chainbrake.db/],
    ["verify --db chainbrake.db --save-heads chainbrake.db.key", 2, /not a file of heads/],
    ["verify --bundle junk --public-key junk", 2, /not an Ed25519 key/],
    ["export --db chainbrake.db --task nope", 2, /no task "nope"/],
    ["export --db chainbrake.db --task arc --out chainbrake.db", 2, /already exists/],
    ["prune --db chainbrake.db --older-than soon", 2, /takes a duration/],
    ["verify --db junk", 1, /not a database/],
    ["verify --bundle junk --public-key ledger.pub", 1, /not a chainbrake bundle/],
  ]) {
    const result = await run(line);
    expect([line, result.code, result.stdout + result.stderr]).toEqual([line, code, expect.stringMatching(message)]);
  }
  expect(readdirSync(cwd)).toEqual(before);
});

test.each(["operating", "evidence"])("the commands in docs/%s.md work", async (page) => {
  const { cwd } = await folderWithLedger();
  const blocks = [...readFileSync(join(ROOT, `docs/${page}.md`), "utf8").matchAll(/```sh\n(.*?)```/gs)];
  const script = `chainbrake() { "$NODE" "$BIN" "$@"; }\n${blocks.map(([, block]) => block).join("")}`;
  const env = { ...process.env, NODE: process.execPath, BIN };
  expect(execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8" })).toContain("Whole.");
});
