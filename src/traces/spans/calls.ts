/** The calls of one trace, from its tool spans and from what its model spans proposed. */
import type { RecordedCall, RecordedResult } from "../chain-builder.ts";
import type { Message } from "../formats/message.ts";
import { callOf, inputOf, replyOf, resultOf } from "./conventions.ts";
import type { Step } from "./runs.ts";

export interface TimedCall {
  call: RecordedCall;
  result: RecordedResult | undefined;
  run: string;
  start: number;
  end: number;
  /** The model's reply that proposed it. */
  reply?: Message;
}

/** Two layers of tracing may record one model call, or one tool call, one inside the other. */
function repeatsOuter(step: Step, call: RecordedCall): boolean {
  const outer = step.within?.kind === "tool" ? callOf(step.within.span) : undefined;
  if (!outer || outer.tool !== call.tool) return false;
  return call.id !== undefined ? call.id === outer.id : JSON.stringify(call.args) === JSON.stringify(outer.args);
}

function proposalsOf(steps: Step[]): TimedCall[] {
  const proposals: TimedCall[] = [];
  const proposed = new Map<Step | undefined, Set<string>>();
  for (const step of steps) {
    if (step.kind !== "model") continue;
    const outer = proposed.get(step.within);
    const own = new Set(outer);
    // A tracer may keep the model's span open while its tools run, so its start is the sure bound.
    const { start } = step.span;
    for (const reply of replyOf(step.span)) {
      for (const act of reply.acts) {
        if (!("call" in act) || act.call.tool === undefined) continue;
        const key = JSON.stringify([act.call.tool, act.call.args]);
        own.add(key);
        if (!outer?.has(key)) proposals.push({ ...act, result: undefined, run: step.run, start, end: start, reply });
      }
    }
    proposed.set(step, own);
  }
  return proposals;
}

/** Results that only the model's later input records, by call id. */
function shownResults(steps: Step[]): Map<string | undefined, RecordedResult> {
  const acts = steps.flatMap((step) => (step.kind === "model" ? inputOf(step.span) : [])).flatMap(({ acts }) => acts);
  return new Map(acts.flatMap((act) => ("result" in act && act.result.id ? [[act.result.id, act.result]] : [])));
}

/** In order of their start. A proposed call that has no span of its own is kept: it may have run. */
export function callsOf(steps: Step[]): TimedCall[] {
  const proposals = proposalsOf(steps);
  const waiting = Map.groupBy(proposals.toReversed(), ({ call, run }) => `${run} ${call.tool}`);
  const calls: TimedCall[] = [];
  for (const step of steps) {
    if (step.kind !== "tool") continue;
    const call = callOf(step.span);
    if (repeatsOuter(step, call)) continue;
    const { start, end = start } = step.span;
    const candidates = waiting.get(`${step.run} ${call.tool}`) ?? [];
    const byId = call.id === undefined ? -1 : candidates.findLastIndex((each) => each.call.id === call.id);
    const earliest = (candidates.at(-1)?.start ?? Infinity) <= start ? candidates.length - 1 : -1;
    const index = byId >= 0 ? byId : earliest;
    const proposal = index < 0 ? undefined : candidates.splice(index, 1)[0];
    // Paired by order alone, a proposal's arguments may be another call's.
    if (byId >= 0) call.args ??= proposal?.call.args ?? null;
    call.id ??= proposal?.call.id;
    calls.push({ call, result: resultOf(step.span), run: step.run, start, end, reply: proposal?.reply });
  }

  const unmatched = new Set([...waiting.values()].flat());
  const shown = unmatched.size > 0 ? shownResults(steps) : undefined;
  for (const proposal of proposals) {
    if (unmatched.has(proposal)) calls.push({ ...proposal, result: shown?.get(proposal.call.id) });
  }
  return calls.sort((left, right) => left.start - right.start);
}
