/** Agents, reviewers and operators. Each takes one small step a round, and all at the same time. */
import { type Guard, NoEffectError, type Permit } from "../../../src/index.ts";
import type { Dice } from "./dice.ts";
import type { Call, World } from "./world.ts";

export interface Job {
  task: string;
  agent: string;
}

export class Agent {
  readonly #world: World;
  readonly #dice: Dice;
  /** Sent, and to be sent again: its answer was lost, or it waits for approval. */
  #unanswered: Call | undefined;
  #running: { call: Call; permit: Permit } | undefined;

  constructor(world: World, dice: Dice) {
    this.#world = world;
    this.#dice = dice;
  }

  async step(guard: Guard, jobs: Job[]): Promise<void> {
    if (this.#running) return this.#report(this.#running.call, this.#running.permit);
    if (this.#unanswered && this.#dice.percent(15)) this.forget();
    this.#unanswered ??= this.#newCall(this.#dice.pick(jobs));
    await this.#send(guard, this.#unanswered);
  }

  forget(): void {
    for (const call of [this.#unanswered, this.#running?.call]) {
      if (call) this.#world.abandoned.set(call.request.id, call);
    }
    this.#unanswered = this.#running = undefined;
  }

  #newCall(job: Job): Call {
    const dice = this.#dice;
    const { calls } = this.#world;
    const id = `c${calls.length}`;
    const approved = [...this.#world.approved.keys()].slice(-3).flatMap((id) => this.#world.asked.get(id) ?? []);
    const tool = dice.pick(["pay", "pay", "refund", "refund", "refund", "readTicket", "readDoc", "sendEmail"]);
    const to = dice.pick(["desk@corp.example", "someone@elsewhere.example"]);
    const args = tool === "pay" || tool === "refund" ? { amount: 5 + dice.below(20) } : { to };
    // Copies of an approved call race for the one approval.
    const model = approved.length > 0 && dice.percent(25) ? dice.pick(approved) : { ...job, request: { tool, args } };
    const call = { task: model.task, agent: model.agent, request: { ...model.request, id } };
    calls.push(call);
    return call;
  }

  async #send(guard: Guard, call: Call): Promise<void> {
    const world = this.#world;
    const permit = await guard.task(call.task).authorize(call.request);
    const { answer } = permit;
    world.count(answer.repeat ? "repeated answers" : answer.decision);
    if (!answer.repeat) world.answers.push(answer);
    if (answer.approval?.status === "pending") {
      world.asked.set(answer.approval.id, call);
      return;
    }
    if (!permit.allowed) return this.forget();
    if (answer.approved) world.count("approvals used");
    call.ran = { tookEffect: this.#dice.percent(80), approval: answer.approved?.id, at: world.now };
    this.#unanswered = undefined;
    this.#running = { call, permit };
  }

  async #report(call: Call, permit: Permit): Promise<void> {
    const fate = this.#dice.below(10);
    if (fate === 0) {
      this.#world.count("results lost");
      return this.forget();
    }
    if (fate === 1) {
      await permit.lost().finally(() => this.forget());
      return;
    }
    await (call.ran?.tookEffect ? permit.succeed("done") : permit.fail(new NoEffectError("declined")));
    this.#running = undefined;
  }
}

export async function review(guard: Guard, world: World, dice: Dice): Promise<void> {
  const pending = await guard.approvals.list();
  if (pending.length === 0) return;
  // Sorted, since ids are random.
  const { id, expiresAt } = dice.pick(pending.toSorted((a, b) => a.step.localeCompare(b.step)));
  const by = { name: "reviewer" };
  if (dice.percent(20)) await guard.approvals.reject(id, { by });
  else {
    world.approved.set(id, { expiresAt: Date.parse(expiresAt) });
    await guard.approvals.approve(id, { by });
  }
}

/** Asks the provider what became of a call, and tells the guard the truth. */
export async function reconcile(guard: Guard, world: World, dice: Dice): Promise<void> {
  const open = (await guard.outcomes()).flatMap(({ id }) => world.abandoned.get(id) ?? []);
  if (open.length === 0 || dice.percent(70)) return;
  const call = dice.pick(open);
  const state = call.ran?.tookEffect ? "succeeded" : "failed";
  await guard.task(call.task).reconcile(call.request.id, { state, by: "operator" });
  world.count("reconciled");
}
