/** Drives two guards on one ledger through faults, and audits the ledger against what really happened. */
import { ChainbrakeError, createGuard, memoryStore, openStore, verifyLedger } from "../../../src/index.ts";
import type { Store } from "../../../src/ledger/types.ts";
import { Agent, type Job, reconcile, review } from "./actors.ts";
import { Dice } from "./dice.ts";
import { Host } from "./host.ts";
import { allDerivable, noApprovalMisused, noLimitPassed, nothingLost } from "./invariants.ts";
import { HOUR, POLICY, World } from "./world.ts";

const AGENTS_PER_HOST = 4;
const ROUNDS_PER_TASK = 12;

export interface Plan {
  seed: number;
  rounds: number;
  /** A new SQLite file or an empty PostgreSQL database. Left out, the store is in memory. */
  db?: string;
  /** Plants a bug. */
  tamper?(store: Store): Store;
}

function storeOpener(db: string | undefined): () => Promise<Store> {
  if (db !== undefined) return () => openStore(db, { timeoutMs: 60_000 });
  const survivor = { ...memoryStore(), close: async () => {} };
  return async () => survivor;
}

/** A store that is away, and losing a race to another reviewer, are part of the run. Any other error ends it. */
function expected(error: unknown): void {
  if (!(error instanceof ChainbrakeError && /^(STORE_UNAVAILABLE|CONFLICT)$/.test(error.code))) throw error;
}

async function audit(world: World, store: Store): Promise<string[]> {
  const guard = createGuard({ policy: POLICY, store, now: () => world.now + 100 * HOUR });
  const records = await store.records({ tenant: guard.tenant });
  const open = new Set((await guard.outcomes()).map(({ id }) => id));
  return [
    ...noLimitPassed(world, records),
    ...noApprovalMisused(world),
    ...nothingLost(world, records, open),
    ...(await allDerivable(store, records)),
  ];
}

export async function simulate({ seed, rounds, db, tamper = (store) => store }: Plan) {
  const world = new World();
  const diceFor = (name: string) => new Dice(`${seed} ${name}`);
  const dice = diceFor("fate");
  const open = storeOpener(db);
  const startHost = async (name: string) => new Host(tamper(await open()), world, diceFor(name));
  const staff = async (name: string) => ({
    host: await startHost(name),
    agents: Array.from({ length: AGENTS_PER_HOST }, (_, index) => new Agent(world, diceFor(`${name} ${index}`))),
    desk: diceFor(`${name} desk`),
  });
  const sites = [await staff("east"), await staff("west")];
  const steady = await open();
  const dispatcher = createGuard({
    policy: POLICY,
    store: { ...steady, release: async () => {} },
    now: () => world.now,
  });
  const jobs: Job[] = [];
  let latest = world.now;

  for (let round = 0; round < rounds; round++) {
    if (round % ROUNDS_PER_TASK === 0) {
      const job = { task: `t${round}`, agent: dice.pick(["billing", "support"]) };
      await dispatcher.startTask({ id: job.task, agent: job.agent });
      if (jobs.push(job) > 3) await dispatcher.task((jobs.shift() as Job).task).end();
    }
    // The clock is set back by less than a window: see docs/limits.md.
    const jump = dice.percent(5) && dice.pick([latest - dice.below(HOUR), latest + dice.below(5 * HOUR)]);
    if (jump) world.count(jump < latest ? "jumps back" : "jumps ahead");
    world.now = jump || world.now + dice.below(60_000);
    latest = Math.max(latest, world.now);
    if (dice.percent(5)) dice.pick(sites).host.crashAfter(dice.below(5));

    const steps = sites.flatMap(({ host: { guard }, agents, desk }) => [
      ...agents.map((agent) => agent.step(guard, jobs)),
      review(guard, world, desk).then(() => reconcile(guard, world, desk)),
    ]);
    await Promise.all(steps.map((step) => step.catch(expected)));

    for (const site of sites.filter(({ host }) => host.hasCrashed)) {
      world.count("crashes");
      for (const agent of site.agents) agent.forget();
      await site.host.guard.close();
      site.host = await startHost(`restart ${round}`);
    }
  }

  for (const { host } of sites) await host.guard.close();
  const violations = await audit(world, steady);
  await dispatcher.close();
  if (db !== undefined) violations.push(...(await verifyLedger(db)).problems);
  return { violations, counts: world.counts };
}
