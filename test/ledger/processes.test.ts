import { describe, expect, onTestFinished, test } from "vitest";
import { createGuard } from "../../src/index.ts";
import { ARC_POLICY, arm, mail } from "../evidence/arc.ts";
import { skipPostgres } from "../support/postgres.ts";
import { databaseKit, eachDatabase } from "../support/stores.ts";
import { audit, crashRounds, startPayer } from "./payers.ts";

async function payer(location, settings) {
  const started = await startPayer(location, settings);
  onTestFinished(started.kill);
  return started;
}

eachDatabase(({ newDatabase, open }) => {
  test("20 payments of 30 from 4 processes, on a new ledger with a limit of 100, admit exactly 3", async () => {
    const location = await newDatabase();
    const payers = await Promise.all(
      [1, 2, 3, 4].map(() => payer(location, { payments: 5, parallel: 5, toolMs: 100 })),
    );
    for (const { go } of payers) go();
    await Promise.all(payers.map(({ done }) => done()));
    const answers = payers.flatMap((each) => each.answers());
    expect(answers).toHaveLength(20);
    expect(answers.filter(({ allowed }) => allowed)).toHaveLength(3);
    await audit(location, answers);
  });

  test("a counter outlives its process", async () => {
    const location = await newDatabase();
    for (const allowed of [true, false]) {
      const { go, done, kill, answers } = await payer(location, { payments: 1, amount: 60 });
      go();
      await done();
      await kill();
      expect(answers()).toMatchObject([{ allowed }]);
    }
  });

  test("labels and pending approvals outlive their connection", async () => {
    const location = await newDatabase();
    const first = createGuard({ policy: ARC_POLICY, store: await open(location) });
    const task = await first.startTask({ id: "t" });
    await arm(task);
    const { answer } = await task.authorize(mail("a@outside.example"));
    await first.close();
    const second = createGuard({ policy: ARC_POLICY, store: await open(location) });
    expect(await second.approvals.get(answer.approval.id)).toMatchObject({
      status: "pending",
      args: { to: "a@outside.example" },
    });
    expect((await second.task("t").authorize(mail("b@outside.example"))).answer.codes).toContain("LETHAL_TRIFECTA");
  });

  test("kill -9 under load loses no answered decision and passes no limit", async () => {
    const { answered, allowed } = await crashRounds(await newDatabase(), 3);
    expect(allowed).toBeGreaterThan(0);
    expect(allowed).toBeLessThan(answered);
  });
});

describe.skipIf(skipPostgres)("a crash of PostgreSQL", () => {
  const { newDatabase, postgres } = databaseKit("postgres");

  test("lets no unjudged call through, and the guard goes on afterwards", async () => {
    const location = await newDatabase();
    const { go, until, answers, errors, kill } = await payer(location, {});
    go();
    await until(() => answers().length > 50);
    await postgres().halt();
    await until(() => errors().length > 50);
    const before = answers().length;
    await postgres().start();
    await until(() => answers().length > before + 50);
    await kill();
    expect(new Set(errors())).toEqual(new Set(["STORE_UNAVAILABLE"]));
    await audit(location, answers());
  });
});
