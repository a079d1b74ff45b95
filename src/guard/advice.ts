/** The advisor's part in a live call. The model is asked between two transactions, so that none waits on it. */
import { isWorthAsking } from "../advisor/advisor.ts";
import { MAX_STEPS_SHOWN } from "../advisor/briefing.ts";
import type { Advice, AdvisedStep } from "../advisor/types.ts";
import type { Step } from "../engine/types.ts";
import type { CallState } from "../events/types.ts";
import type { CallFact } from "../facts/types.ts";
import type { Store } from "../ledger/types.ts";
import { requestFor } from "./approvals.ts";
import type { Scene } from "./scene.ts";

/** A call takes up to five records: itself, its result, and the life of an approval. */
const RECORDS_READ = 5 * MAX_STEPS_SHOWN;

/** The call waits for the model's opinion. Nothing about it is on record yet. */
export interface Question {
  asks: AdvisedStep;
}

const advisedStep = ({ run, state, effect, resource, amounts }: CallFact, step: Step): AdvisedStep => ({
  ...step,
  run,
  state,
  effect,
  resource,
  amounts,
});

/**
 * Advice that a person was shown stands while their request does. Otherwise an agent could repeat a call until the
 * model happened to pass it, and an approved call could be held again for another reason.
 */
export function standingAdvice(scene: Scene, { request }: CallFact): Advice | undefined {
  const { advice, status } = requestFor(scene, request) ?? {};
  if (advice?.decision !== "require_approval") return undefined;
  return advice.outcome === "concern" || status !== "pending" ? advice : undefined;
}

export function questionAbout(fact: CallFact, step: Step): Question | undefined {
  const asks = advisedStep(fact, step);
  return isWorthAsking(asks) ? { asks } : undefined;
}

/** The task's latest calls, oldest first, each in its latest state. */
export async function recentCalls(store: Store, tenant: string, task: string): Promise<AdvisedStep[]> {
  const outcomes = new Map<string, CallState>();
  const calls: AdvisedStep[] = [];
  for (const { entry } of await store.records({ tenant, task, descending: true, limit: RECORDS_READ })) {
    if (entry.kind !== "event") continue;
    const { fact, step } = entry;
    if (fact.type === "result" && !outcomes.has(fact.id)) outcomes.set(fact.id, fact.state);
    if (fact.type !== "call" || !step) continue;
    const state = fact.state === "denied" ? fact.state : (outcomes.get(fact.id) ?? fact.state);
    calls.push(advisedStep({ ...fact, state }, step));
  }
  return calls.reverse();
}
