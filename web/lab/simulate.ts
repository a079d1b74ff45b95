/** Plays a script through the real engine. There is no clock and no chance, so the same script gives the same steps. */
import "./no-eval.ts";
import { analyzeEvents } from "../../src/analysis/analyzer.ts";
import type { Chain } from "../../src/analysis/types.ts";
import { recordsOf } from "../../src/console/journal.ts";
import { stepsOf } from "../../src/console/steps.ts";
import type { StepView } from "../../src/console/types.ts";
import { stops } from "../../src/engine/index.ts";
import type { ChainEvent } from "../../src/events/types.ts";
import { compilePolicy, type Policy, parsePolicy } from "../../src/policy/index.ts";

export function compile(text: string): Policy | Error {
  try {
    return compilePolicy(parsePolicy([{ name: "policy", text }]));
  } catch (error) {
    return error as Error;
  }
}

/** Where the guard enforces, a call that it stops does not run, so the calls after it are judged again without it. */
export function simulate(policy: Policy, script: readonly ChainEvent[], enforces: boolean): StepView[] {
  const chain = analyzeEvents(policy, script, "lab", { journal: true })[0] as Chain;
  const ranAnyway = chain.steps.find(({ decision, state = "denied" }) => {
    return stops(decision) && state !== "denied" && state !== "proposed";
  });
  if (!enforces || !ranAnyway) return stepsOf(recordsOf(chain, "").map((record, seq) => ({ ...record, seq })));
  const denied = (event: ChainEvent): ChainEvent =>
    event.type === "call" && event.id === ranAnyway.id ? { ...event, state: "denied", output: undefined } : event;
  return simulate(policy, script.map(denied), enforces);
}
