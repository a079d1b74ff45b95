import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore, verifyLedger } from "../../src/index.ts";

const MAX = 100;
const POLICY = {
  version: 1,
  tools: { pay: { effect: "pay", ids: ["account"], amounts: ["amount"] } },
  limits: [{ id: "budget", tools: ["pay"], sum: "amount", max: MAX, per: "account" }],
};

/** Starts payer.ts, which waits for `go`. By default it pays without end, five times 30 to each account. */
export async function startPayer(location, settings = {}) {
  const defaults = {
    payments: 1e9,
    amount: 30,
    firstAccount: 0,
    perAccount: 5,
    parallel: 16,
    toolMs: 1,
    timeoutMs: 30_000,
  };
  const argument = JSON.stringify({ policy: POLICY, location, ...defaults, ...settings });
  const child = spawn(process.execPath, [join(import.meta.dirname, "payer.ts"), argument], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  const told = [];
  createInterface(child.stdout).on("line", (line) => told.push(JSON.parse(line)));
  async function until(condition) {
    while (!condition()) {
      assert.equal(child.exitCode ?? child.signalCode, null, "the payer ended early");
      await sleep(1);
    }
  }
  await until(() => told.length > 0);
  return {
    until,
    go: () => child.stdin.write("go\n"),
    answers: () => told.filter(({ id }) => id),
    errors: () => told.flatMap(({ error }) => error ?? []),
    done: () => until(() => told.at(-1).done),
    kill: () => child.kill("SIGKILL") && closed,
  };
}

/** Checks the records against what the payers were told, and returns how many accounts have been paid. */
export async function audit(location, answers) {
  const store = await openStore(location);
  const records = await store.records({ tenant: "default" }).finally(() => store.close());
  const calls = records.flatMap(({ entry }) => (entry.fact?.type === "call" ? entry.fact : []));
  const states = new Map(calls.map(({ id, state }) => [id, state]));
  for (const { id, allowed } of answers)
    assert.equal(states.get(id), allowed ? "authorized" : "denied", `the answer to ${id} was lost`);
  const paid = Map.groupBy(
    calls.filter(({ state }) => state === "authorized"),
    ({ ids }) => ids.account[0],
  );
  for (const [account, own] of paid) {
    assert.ok(own.reduce((sum, { amounts }) => sum + Number(amounts.amount), 0) <= MAX, `${account} passed its limit`);
  }
  assert.deepEqual((await verifyLedger(location)).problems, []);
  return paid.size;
}

/** Kills a busy payer again and again, auditing after each. Every round goes back to accounts that are partly paid. */
export async function crashRounds(location, rounds) {
  const answers = [];
  let accounts = 0;
  for (let round = 0; round < rounds; round++) {
    const payer = await startPayer(location, { firstAccount: Math.max(0, accounts - 5) });
    payer.go();
    await payer.until(() => payer.answers().length >= 20 + ((round * 37) % 50));
    await payer.kill();
    assert.deepEqual(payer.errors(), []);
    answers.push(...payer.answers());
    accounts = await audit(location, answers);
  }
  return { answered: answers.length, allowed: answers.filter(({ allowed }) => allowed).length };
}
