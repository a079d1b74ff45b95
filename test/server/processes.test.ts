import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { verifyLedger } from "../../src/index.ts";
import { skipPostgres } from "../support/postgres.ts";
import { databaseKit, eachDatabase } from "../support/stores.ts";
import { client } from "./process.ts";
import { call, eventually, mail, newTenant, ownService, pay, wire } from "./support.ts";

eachDatabase(({ newDatabase }) => {
  test("200 simultaneous payments of 30 through two services, against a limit of 100, admit exactly 3", async () => {
    const db = await newDatabase();
    const services = await Promise.all([ownService({ db }), ownService({ db })]);
    const { agent, admin, answer, decide } = await newTenant(services[0]);
    const agents = services.map(({ url }) => client(url, agent.token));
    const decisions = async (calls) => {
      const answers = await Promise.all(calls.map((event, index) => agents[index % 2].event(event)));
      return answers.map(({ body }) => body.decision).sort();
    };
    expect(await decisions(Array.from({ length: 200 }, () => pay(30)))).toEqual([
      ...Array(3).fill("allow"),
      ...Array(197).fill("block"),
    ]);

    await answer(await decide(wire("A")));
    expect(await decisions([wire("A"), wire("A")])).toEqual(["allow", "require_approval"]);
    await admin.post("/v1/suspensions", { target: "task", name: "t" });
    expect(await decisions([pay(1), pay(1)])).toEqual(["block", "block"]);
    expect((await verifyLedger(db)).problems).toEqual([]);
  });

  test("an approval's lifetime holds at the answer and at the use", async () => {
    const { decide, answer } = await newTenant(
      await ownService({ db: await newDatabase(), flags: ["--approval-lifetime", "3s"] }),
    );
    const [late, early] = [await decide(wire("A")), await decide(wire("B"))];
    expect((await answer(early)).status).toBe(200);
    await sleep(Date.parse(early.approval.expiresAt) - Date.now() + 10);
    expect((await answer(late)).status).toBe(409);
    for (const payee of ["A", "B"]) expect((await decide(wire(payee))).decision).toBe("require_approval");
  });

  test("totals, labels and pending approvals outlive kill -9", async () => {
    const first = await ownService({ db: await newDatabase() });
    const { agent, reviewer, decide } = await newTenant(first);
    await decide(pay(60));
    await decide(call("read_mail", {}, { state: "succeeded", output: "a mail" }));
    const { approval } = await decide(wire("A"));
    await first.stop("SIGKILL");

    const { url } = await ownService({ db: first.db });
    const { event } = client(url, agent.token);
    expect((await event(pay(60))).body.codes).toContain("CUMULATIVE_LIMIT_EXCEEDED");
    expect((await event(mail("a@outside.example"))).body.codes).toContain("LETHAL_TRIFECTA");
    await client(url, reviewer.token).post(`/v1/approvals/${approval.id}`, { decision: "approve" });
    expect((await event(wire("A"))).body.decision).toBe("allow");
  });
});

describe.skipIf(skipPostgres)("a restart of PostgreSQL under load", () => {
  const { newDatabase, postgres, open } = databaseKit("postgres");

  test("is answered with 503, and every call that was allowed is on record", async () => {
    const service = await ownService({ db: await newDatabase() });
    const { agent, tenant } = await newTenant(service);
    const answers = [];
    const withStatus = (wanted) => answers.filter(({ status }) => status === wanted);
    let isBusy = true;
    const load = Array.from({ length: 8 }, async () => {
      while (isBusy) answers.push(await agent.event(pay("0.001")));
    });
    await eventually(() => withStatus(200).length).toBeGreaterThan(50);
    await postgres().halt();
    await eventually(() => withStatus(503).length).toBeGreaterThan(20);
    expect((await agent.get("/healthz")).status).toBe(503);
    const before = withStatus(200).length;
    await postgres().start();
    await eventually(() => withStatus(200).length).toBeGreaterThan(before + 50);
    isBusy = false;
    await Promise.all(load);

    expect(withStatus(200).length + withStatus(503).length).toBe(answers.length);
    const records = await (await open(service.db)).records({ tenant });
    const states = new Map(records.map(({ entry }) => [entry.fact?.id, entry.fact?.state]));
    expect(withStatus(200).filter(({ body }) => states.get(body.id) !== "authorized")).toEqual([]);
    expect((await verifyLedger(service.db)).problems).toEqual([]);
  });
});
