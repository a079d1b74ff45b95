/** Judges records and plans, where each call is taken as the record shows it, whatever was decided. */
import type { CallEvent, ChainEvent, ResultEvent } from "../events/types.ts";
import type { CallFact, Digester, Fact, ResultFact } from "../facts/types.ts";
import { decide } from "./decide.ts";
import { strictest } from "./findings.ts";
import { fold } from "./fold.ts";
import { absorb } from "./fold-call.ts";
import { join } from "./lineage.ts";
import { payloadOf, project } from "./project.ts";
import { type CallRecord, callOnRecord, saveCall } from "./records.ts";
import { learn } from "./runs.ts";
import type { State, Step } from "./types.ts";

export interface Judged {
  fact: Fact;
  step?: Step;
  /** The result that a call carried itself. */
  result?: ResultFact;
}

/** A call's step with the findings about its result. */
export function mergeSteps(step: Step, later: Step | undefined): Step {
  if (!later) return step;
  const codes = [...new Set([...step.codes, ...later.codes])];
  return {
    ...step,
    decision: strictest([step.decision, later.decision]),
    codes,
    findings: [...step.findings, ...later.findings],
  };
}

function judgeOne(state: State, digester: Digester, event: ChainEvent): Judged {
  const fact = project(state, digester, event);
  const step = decide(state, fact, payloadOf(event));
  fold(state, fact, step);
  return { fact, step };
}

function judgeCall(state: State, digester: Digester, event: CallEvent): Judged {
  const { task, id, output, state: given } = event;
  if (given === "succeeded" || given === "failed" || given === "unobserved") {
    const { fact, step } = judgeOne(state, digester, { ...event, state: "submitted" });
    const outcome = judgeOne(state, digester, { type: "result", task, id, state: given, output });
    (fact as CallFact).state = given;
    return { fact, step: mergeSteps(step as Step, outcome.step), result: outcome.fact as ResultFact };
  }
  const judged = judgeOne(state, digester, event);
  if (output === undefined || given === "denied") return judged;

  // An output says what the model saw, without confirming the call.
  const shown: ResultEvent = { type: "result", task, id, state: "succeeded", output };
  const result = project(state, digester, shown) as ResultFact;
  const call = callOnRecord(state, id) as CallRecord;
  const seen = absorb(state, call, result);
  saveCall(state, { ...call, lineage: join(call.lineage, seen) });
  learn(state, call.run, { seen, closed: id });
  return { ...judged, result };
}

export function judge(state: State, digester: Digester, event: ChainEvent): Judged {
  return event.type === "call" ? judgeCall(state, digester, event) : judgeOne(state, digester, event);
}
