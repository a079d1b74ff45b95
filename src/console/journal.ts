/** Turns a chain that was analysed into the records that a guard would have left. Pure. */
import type { Chain } from "../analysis/types.ts";
import { stops } from "../engine/index.ts";
import type { ChainEvent } from "../events/types.ts";
import type { EventEntry } from "../guard/scene.ts";
import type { Recorded } from "./steps.ts";

export interface Journalled extends Omit<Recorded, "seq"> {
  entry: EventEntry;
  /** Left out for a result that came within its call. */
  event?: ChainEvent;
}

/** `policy` is the hash of the policy that judged it. */
export function recordsOf({ journal = [] }: Chain, policy: string): Journalled[] {
  return journal.flatMap(({ event, fact, step, result }): Journalled[] => {
    const entry: EventEntry = { kind: "event", fact, policy, step };
    const call = fact.type === "call" ? fact : undefined;
    if (step && stops(step.decision) && call?.state !== "denied") entry.monitored = true;
    const own = { entry, event, at: call?.at, args: event.type === "call" ? event.args : undefined };
    // An output alone does not confirm its call.
    return result && result.state === call?.state ? [own, { entry: { kind: "event", fact: result, policy } }] : [own];
  });
}
