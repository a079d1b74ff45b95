/** What a call, and then its result, change in the state. */
import { type CallState, MAIN_RUN } from "../events/types.ts";
import { changesState } from "../facts/labels.ts";
import type { CallFact, CheckpointFact, ResultFact } from "../facts/types.ts";
import { chargesOf } from "./charges.ts";
import { carriedBy, lentBy, linkedTo, originOf, withInstructions } from "./context.ts";
import { spend } from "./grants.ts";
import { land, noteDone, takeOff } from "./in-flight.ts";
import { CLEAN, incomplete, join, type Lineage, labelled } from "./lineage.ts";
import { labelsAt, markPlaces } from "./places.ts";
import { noteAuthors, noteVouches, noteWritten } from "./provenance.ts";
import { type CallRecord, callOnRecord, saveCall, strayResult, taskOnRecord } from "./records.ts";
import { noteReroutes } from "./routes.ts";
import { noteCounted, noteReleased, noteSucceeded } from "./run-facts.ts";
import { learn, type Run, runOf, saveRun, seenBy } from "./runs.ts";
import { release, reserve } from "./tallies.ts";
import type { State, Step } from "./types.ts";

/** How a call in each state counts. An unobserved one counts in full: it may have happened. */
const WEIGHT = {
  proposed: "plan",
  authorized: "real",
  submitted: "real",
  unobserved: "real",
  succeeded: "real",
  failed: undefined,
  denied: undefined,
} as const satisfies Record<CallState, unknown>;

const isInFlight = (state: CallState): boolean => WEIGHT[state] === "real" && state !== "succeeded";

/** Moves every total, mark and reservation of a call from one state to another. */
function move(state: State, call: CallRecord, from: CallState, to: CallState): void {
  const [before, after] = [WEIGHT[from], WEIGHT[to]];
  if (before !== after) {
    for (const hold of call.holds ?? []) {
      if (before) release(state, hold, before === "plan");
      if (after) reserve(state, hold, after === "plan");
    }
    if (!before) noteCounted(state, call);
    if (!after) noteReleased(state, call);
    if (after) noteWritten(state, call.wrote);
    if (before && call.leaves) markPlaces(state, call, before === "plan", -1);
    if (after && call.leaves) markPlaces(state, call, after === "plan", 1);
  }
  if (isInFlight(from) !== isInFlight(to)) (isInFlight(to) ? takeOff : land)(state, taskOnRecord(state), call);
  if (to === "succeeded") noteDone(state, call);
}

/** Gives the run what the step's `seq` and `after` bring, and returns it. */
export function advance(state: State, fact: CallFact | CheckpointFact): Run {
  const run = runOf(state, fact.run);
  const linked = linkedTo(state, run, fact);
  const seq = fact.seq === undefined ? run.seq + (fact.type === "call" ? 1 : 0) : Math.max(run.seq, fact.seq);
  const advanced = { ...run, seq, lineage: join(run.lineage, linked) };
  saveRun(state, advanced);
  const { missing } = advanced.lineage;
  if (missing && run.parent !== undefined) learn(state, run.parent, { seen: { missing } });
  return advanced;
}

/** What a write leaves on its places: what the task holds and the text can pass on, and whatever the call copies. */
function leftBy(state: State, call: CallFact, held: Lineage): Lineage {
  const passed = call.mayLeave?.filter((label) => held[label] || held.missing || call.result.returns.includes(label));
  const written = passed ? labelled(passed, originOf(call, "inferred")) : held;
  return join(join(written, carriedBy(state, call)), placesRead(state, call));
}

export function foldCall(state: State, call: CallFact, step: Step | undefined): void {
  const earlier = callOnRecord(state, call.id);
  if (earlier?.state === "proposed") move(state, earlier, "proposed", "denied");
  const run = advance(state, call);
  const lineage = seenBy(run, call.turn, call.id);
  const { counts, sums } = chargesOf(state, taskOnRecord(state), call);
  const record: CallRecord = {
    id: call.id,
    run: call.run,
    tool: call.tool,
    factKey: call.factKey,
    step: call.step,
    state: call.state,
    request: call.request,
    result: call.result,
    repeatable: call.repeatable,
    keyed: call.keyed,
    operation: call.operation,
    once: call.once,
    readsPlaces: call.readsPlaces,
    writesPlaces: call.writesPlaces,
    hosts: call.hosts,
    ids: call.ids,
    amounts: call.amounts,
    // Once the call counts they are marked, and need not be kept.
    wrote: WEIGHT[call.state] ? undefined : call.wrote,
    lineage,
    holds: sums.charges.length > 0 ? [counts, sums] : [counts],
    leaves: call.writesPlaces && leftBy(state, call, withInstructions(lineage, run)),
  };
  saveCall(state, record);
  noteReroutes(state, call);
  if (!WEIGHT[call.state]) return;

  move(state, record, "denied", call.state);
  noteWritten(state, call.wrote);
  spend(state, step);
  const unknownEffect = call.unrecorded && changesState(call.effect);
  const lends = lentBy(state, call);
  if (lends === CLEAN && !unknownEffect) return;
  learn(state, call.run, {
    seen: unknownEffect ? incomplete(call.id, `the arguments of ${call.id} were not recorded`) : CLEAN,
    closed: earlier?.state === "proposed" ? call.id : undefined,
    opened: { id: call.id, turn: call.turn, lends },
  });
}

export const placesRead = (state: State, call: Pick<CallRecord, "id" | "tool" | "readsPlaces">): Lineage =>
  call.readsPlaces ? labelsAt(state, call.readsPlaces, originOf(call, "observed")) : CLEAN;

/** Takes in what the model was shown, and returns the labels of it. */
export function absorb(state: State, call: CallRecord, result: ResultFact): Lineage {
  if (result.empty || result.state === "denied") return CLEAN;
  const origin = originOf(call, result.inferred ? "inferred" : "observed");
  const atPlace = result.state === "succeeded" ? placesRead(state, call) : CLEAN;
  let seen = join(labelled(result.labels, origin, result.readers), atPlace);
  if (seen.untrusted && (result.unknownAuthor || result.outsiders)) {
    const foreign = { ...origin, fact: "untrusted" } as const;
    seen = join(seen, { foreign, unknownAuthor: result.unknownAuthor && foreign, unread: result.inferred && foreign });
    noteAuthors(state, result, origin);
  }
  if (!atPlace.untrusted) noteVouches(state, call.run, result);
  return seen;
}

export function foldResult(state: State, result: ResultFact): void {
  const call = callOnRecord(state, result.id);
  if (!call) {
    learn(state, MAIN_RUN, { seen: strayResult(result.id) });
    return;
  }
  // Nothing undoes a confirmed effect.
  const outcome = call.state === "succeeded" ? call.state : result.state;
  move(state, call, call.state, outcome);
  if (result.withheld) {
    saveCall(state, { ...call, state: outcome, withheld: true });
    learn(state, call.run, { closed: call.id });
    return;
  }
  if (outcome === "succeeded" && (call.state !== outcome || call.withheld)) noteSucceeded(state, call);

  const seen = absorb(state, call, result);
  const lineage = join(call.lineage, seen);
  const { id, run, tool, factKey, request, hosts, readsPlaces } = call;
  const isFinal = outcome === "succeeded";
  saveCall(
    state,
    isFinal
      ? { id, run, tool, factKey, request, hosts, readsPlaces, result: call.result, state: outcome, lineage }
      : { ...call, state: outcome, lineage },
  );
  const opened = outcome === "unobserved" ? { id, lends: lentBy(state, { ...call, state: outcome }) } : undefined;
  learn(state, run, { seen, closed: id, opened });
}
