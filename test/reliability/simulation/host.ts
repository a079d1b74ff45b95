/** A process that holds a guard, on a store that fails. */
import { setImmediate as tick } from "node:timers/promises";
import { ChainbrakeError, createGuard, type Guard } from "../../../src/index.ts";
import type { Store } from "../../../src/ledger/types.ts";
import type { Dice } from "./dice.ts";
import { APPROVAL_LIFETIME, POLICY, type World } from "./world.ts";

const away = () => new ChainbrakeError("STORE_UNAVAILABLE", "simulated");

export class Host {
  readonly guard: Guard;
  #transactionsLeft = Infinity;

  constructor(store: Store, world: World, dice: Dice) {
    const transact: Store["transact"] = async (tenant, work) => {
      const [delay, failsBefore, failsAfter] = [dice.below(3), dice.percent(3), dice.percent(4)];
      for (let ticks = 0; ticks < delay; ticks++) await tick();
      if (this.#transactionsLeft-- <= 0 || failsBefore) throw away();
      const result = await store.transact(tenant, work);
      if (!failsAfter && !this.hasCrashed) return result;
      world.count("answers lost after the commit");
      throw away();
    };
    this.guard = createGuard({
      policy: POLICY,
      // A store in memory would drop an ended task, and with it the records to be audited.
      store: { ...store, transact, release: async () => {} },
      now: () => world.now,
      approvalLifetimeMs: APPROVAL_LIFETIME,
    });
  }

  get hasCrashed(): boolean {
    return this.#transactionsLeft <= 0;
  }

  crashAfter(transactions: number): void {
    this.#transactionsLeft = transactions;
  }
}
