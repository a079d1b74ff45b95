/**
 * A task belongs to the agent that declared it. Otherwise one agent could spend another's limits, or speak as its
 * user. A handle lets a guest into one run, and into the runs below it.
 */
import { callOnRecord, type State } from "../engine/index.ts";
import { lineOf } from "../engine/runs.ts";
import { ChainbrakeError } from "../errors.ts";
import { type ChainEvent, MAIN_RUN } from "../events/types.ts";
import { forbidden } from "./failures.ts";
import type { Visitor } from "./route.ts";
import type { Caller, Ledger } from "./types.ts";

const MAX_REMEMBERED_TASKS = 20_000;
/** A pruned task's id may be declared again, by another agent. */
const REMEMBER_MS = 60_000;

/** `none`: there is no such task. */
export type Standing = { as: "none" } | { as: "owner" } | { as: "guest"; run: string };

export const noSuchTask = (task: string): ChainbrakeError =>
  new ChainbrakeError("NOT_FOUND", `Task ${task} is not on record. Post its task event first.`);

const keyOf = (tenant: string, task: string): string => `${tenant.length}:${tenant}${task}`;

function runOf(state: State, event: ChainEvent): string {
  if (event.type === "result") return callOnRecord(state, event.id)?.run ?? MAIN_RUN;
  if (event.type === "delegate") return event.parent ?? MAIN_RUN;
  return ("run" in event && event.run) || MAIN_RUN;
}

export class Ownership {
  readonly #ledger: Ledger;
  /** Spares each event a transaction. */
  readonly #agents = new Map<string, { agent?: string }>();
  #forgetAt = 0;

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** Rejects with FORBIDDEN where the visitor has no standing in a task that exists. */
  async standing({ caller, handle }: Visitor, task: string): Promise<Standing> {
    const declared = await this.#declared(caller.tenant, task);
    if (!declared) return { as: "none" };
    if (caller.role !== "agent" || declared.agent === caller.name) return { as: "owner" };
    const position = handle === undefined ? undefined : await this.#ledger.backend.openHandle(caller.tenant, handle);
    if (position?.task === task) return { as: "guest", run: position.run };
    throw forbidden(`Task ${task} belongs to another agent. Working in it takes a handle from that agent.`);
  }

  async isOwner(caller: Caller, task: string): Promise<boolean> {
    return caller.role !== "agent" || (await this.#declared(caller.tenant, task))?.agent === caller.name;
  }

  async requireOwner(visitor: Visitor, task: string): Promise<void> {
    const standing = await this.standing(visitor, task);
    if (standing.as === "none") throw noSuchTask(task);
    if (standing.as === "guest") throw forbidden(`Only the agent that declared task ${task} can do this.`);
  }

  /** Rejects unless the event stays within the run that the guest's handle names. */
  async confine({ tenant }: Caller, own: string, event: ChainEvent): Promise<void> {
    if (event.type === "prompt") throw forbidden(`Only the agent that declared task ${event.task} can add a prompt.`);
    const isWithin = await this.#ledger.store.transact(tenant, (transaction) => {
      // Runs and calls are read from the task's rows alone.
      const state = { task: transaction.task(event.task) } as State;
      return lineOf(state, runOf(state, event)).some(({ name }) => name === own);
    });
    if (!isWithin) throw forbidden(`The handle is for run ${own} and the runs that it delegates to.`);
  }

  remember(tenant: string, task: string, agent: string | undefined): void {
    if (this.#agents.size >= MAX_REMEMBERED_TASKS) this.#agents.clear();
    this.#agents.set(keyOf(tenant, task), { agent });
  }

  async #declared(tenant: string, task: string): Promise<{ agent?: string } | undefined> {
    if (performance.now() > this.#forgetAt) {
      this.#agents.clear();
      this.#forgetAt = performance.now() + REMEMBER_MS;
    }
    const remembered = this.#agents.get(keyOf(tenant, task));
    if (remembered) return remembered;
    const summary = await this.#ledger.backend.task(tenant, task);
    if (summary) this.remember(tenant, task, summary.agent);
    return summary;
  }
}
