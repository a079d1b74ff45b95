import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { openStore } from "../../src/ledger/open-store.ts";
import { createToken } from "../../src/server/tokens.ts";
import { fromJsonLines, tempFolder } from "../support/cli.ts";
import { client, startService } from "./process.ts";

export const POLICY = {
  version: 1,
  internal: ["corp.example"],
  tools: {
    read_mail: { effect: "read", returns: ["private", "untrusted"] },
    send_mail: { effect: "send", to: ["to"] },
    pay: { effect: "pay", amounts: ["amount"] },
    wire: { effect: "pay", amounts: ["amount"] },
    wipe: { effect: "destroy" },
  },
  limits: [
    { id: "budget", tools: ["pay"], sum: "amount", max: 100, per: "agent" },
    { id: "wires", tools: ["wire"], sum: "amount", max: 0, then: "require_approval", approvers: "finance" },
    { id: "wipes", tools: ["wipe"], max: 1, suspend: "agent" },
  ],
};

export const call = (tool, args, more = {}) => ({ type: "call", task: "t", id: randomUUID(), tool, args, ...more });
export const pay = (amount, more?) => call("pay", { amount, reference: randomUUID() }, more);
export const wire = (payee, more?) => call("wire", { payee, amount: 40 }, more);
export const mail = (to, more?) => call("send_mail", { to, body: "the figures" }, more);
export const result = (id, state, output?) => ({ type: "result", task: "t", id, state, output });

/** A new tenant with a client for each role, whose agent `clerk` has declared the task `t`. */
export async function newTenant({ url, db }, declaration = {}) {
  const tenant = randomUUID();
  const store = await openStore(db, { timeoutMs: 30_000 });
  const holders = {
    agent: { name: "clerk", role: "agent" },
    colleague: { name: "courier", role: "agent" },
    reviewer: { name: "controller", role: "reviewer", groups: ["finance"] },
    intern: { name: "intern", role: "reviewer" },
    admin: { name: "operator", role: "admin" },
  };
  const clients = await Promise.all(
    Object.entries(holders).map(async ([key, holder]) => {
      const token = await createToken(store, { ...holder, tenant });
      return [key, { ...client(url, token), token }];
    }),
  ).finally(() => store.close());
  const people = Object.fromEntries(clients);
  const decide = async (event) => {
    const { status, body } = await people.agent.event(event);
    expect(status, JSON.stringify(body)).toBe(200);
    return body;
  };
  const answer = (held, decision = "approve") =>
    people.reviewer.post(`/v1/approvals/${held.approval.id}`, { decision });
  await decide({ type: "task", task: "t", ...declaration });
  return { ...people, tenant, decide, answer };
}

async function serveIn(folder, db = join(folder, "ledger.db"), flags = [], env = {}) {
  const policyFile = join(folder, "policy.json");
  writeFileSync(policyFile, JSON.stringify(POLICY));
  const service = await startService(policyFile, db, flags, env);
  return { ...service, db, folder, policyFile, lines: () => fromJsonLines(service.log()) };
}

/** A service for the running test alone. */
export async function ownService({ db = undefined, flags = [], env = {} } = {}) {
  const service = await serveIn(tempFolder(), db, flags, env);
  onTestFinished(() => service.stop("SIGKILL"));
  return service;
}

/** A service for a whole suite, filled in before its first test. */
export function sharedService(newDatabase?) {
  const service = {};
  beforeAll(async () => {
    Object.assign(service, await serveIn(mkdtempSync(join(tmpdir(), "chainbrake-")), await newDatabase?.()));
  });
  afterAll(async () => {
    await service.stop();
    rmSync(service.folder, { recursive: true });
  });
  return service;
}

/** Room for a loaded machine. */
export const eventually = (read) => expect.poll(read, { timeout: 20_000 });
