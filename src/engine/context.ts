/** Gathers, once, what the checks need to know about a step. */
import type { CallFact, CheckpointFact, Destination, TaskFact } from "../facts/types.ts";
import { type Charges, chargesOf } from "./charges.ts";
import { type Clearance, clearanceOf, givesAway } from "./clearance.ts";
import { CLEAN, incomplete, join, type Lineage, labelled, type Origin, unattributed } from "./lineage.ts";
import { labelsAt } from "./places.ts";
import { type CallRecord, callOnRecord, taskOnRecord } from "./records.ts";
import { lineOf, type Run, seenBy } from "./runs.ts";
import type { Finding, State, Step } from "./types.ts";

export interface StepContext {
  state: State;
  task: TaskFact | undefined;
  /** The step's run, then its ancestors. */
  line: Run[];
  /** What the model may have seen. */
  lineage: Lineage;
  /** Checks note totals and spent grants on it. */
  step: Step;
}

export interface CallContext extends StepContext {
  call: CallFact;
  action: CallFact;
  /** `lineage` with the stored data that the call sends by reference. */
  exposed: Lineage;
  destinations: Clearance[];
  charges: Charges;
}

/** A proxy never sees the user's words, so it must not send the model to ask for them. */
export const hearsUser = ({ task }: StepContext): boolean => task?.host !== "proxy";

export const originOf = ({ id, tool }: { id: string; tool: string }, evidence: Origin["evidence"]): Origin => ({
  step: id,
  tool,
  evidence,
});

/** What a call is taken to have shown while its result is not on record. */
export function lentBy(
  state: State,
  call: Pick<CallRecord, "id" | "tool" | "result" | "readsPlaces" | "state">,
): Lineage {
  const origin = originOf(call, "inferred");
  const lends = join(unattributed(call.result.returns, origin), labelsAt(state, call.readsPlaces, origin));
  return lends.foreign && call.state !== "proposed" ? { ...lends, unread: lends.foreign } : lends;
}

const isOpen = ({ state, withheld }: CallRecord): boolean =>
  !withheld && state !== "succeeded" && state !== "failed" && state !== "denied";

/** What a step's `seq` and `after` add to its run's lineage. */
export function linkedTo(state: State, run: Run, fact: CallFact | CheckpointFact): Lineage {
  let lineage = CLEAN;
  if (fact.seq !== undefined && fact.seq > run.seq + 1) {
    lineage = incomplete(fact.id, `run ${run.name} has no step ${run.seq + 1}`);
  }
  for (const id of (fact.type === "call" && fact.after) || []) {
    const earlier = callOnRecord(state, id);
    lineage = join(lineage, earlier?.lineage ?? incomplete(fact.id, `it follows ${id}, which is not on record`));
    if (earlier && isOpen(earlier)) lineage = join(lineage, lentBy(state, earlier));
  }
  return lineage;
}

export const withInstructions = (lineage: Lineage, { instructed }: Run): Lineage =>
  instructed ? join(lineage, { untrusted: instructed }) : lineage;

export function carriedBy(state: State, call: CallFact): Lineage {
  if (!call.carries) return CLEAN;
  const origin = originOf(call, "inferred");
  const { secret } = labelsAt(state, call.readsPlaces, origin);
  return labelled(secret ? ["private", "secret"] : call.carries, origin);
}

export function stepContext(state: State, run: string, id: string, fact?: CallFact | CheckpointFact): StepContext {
  const line = lineOf(state, run);
  const own = line[0] as Run;
  const seen = seenBy(own, fact?.type === "call" ? fact.turn : undefined);
  const lineage = withInstructions(fact ? join(seen, linkedTo(state, own, fact)) : seen, own);
  const step: Step = { id, decision: "allow", codes: [], findings: [], lineage: [] };
  return { state, task: taskOnRecord(state), line, lineage, step };
}

export function callContext(state: State, call: CallFact): CallContext {
  const { task, line, lineage, step } = stepContext(state, call.run, call.id, call);
  const exposed = join(lineage, carriedBy(state, call));
  const destinations = call.destinations.map((destination) => clearanceOf(state, line, exposed, call, destination));
  step.tool = call.tool;
  return {
    state,
    task,
    line,
    lineage,
    step,
    call,
    action: call,
    exposed,
    destinations,
    charges: chargesOf(state, task, call),
  };
}

/** What a reviewer may clear for the rest of the task. A site is offered only where the call itself goes there. */
export function offerToClear(
  { call, exposed }: CallContext,
  destination: Destination,
): Pick<Finding, "destination" | "site"> {
  const { key, kind, shown, image } = destination;
  if (givesAway(call) || exposed.secret || kind === "unparsed") return {};
  const isVisited = kind === "url" && !image && call.destinations.includes(destination);
  return isVisited ? { destination: key, site: shown } : { destination: key };
}
