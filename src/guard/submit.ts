/** Judges and records one live event, inside its transaction. */
import type { Advice } from "../advisor/types.ts";
import { callOnRecord, decide, isGated, payloadOf, project, stops } from "../engine/index.ts";
import type { Finding, Step } from "../engine/types.ts";
import { ChainbrakeError } from "../errors.ts";
import { type CallEvent, type ChainEvent, type CheckpointEvent, MAIN_RUN, type TaskEvent } from "../events/types.ts";
import { changesState } from "../facts/labels.ts";
import type { CallFact, CheckpointFact, Fact } from "../facts/types.ts";
import { type Question, questionAbout, standingAdvice } from "./advice.ts";
import { answerOf, emptyStep, explain, refusal } from "./answers.ts";
import { cancel, pendingRequests } from "./approvals.ts";
import type { Answer, SubmitOptions } from "./backend-types.ts";
import { digestOf } from "./digests.ts";
import { gate } from "./gate.ts";
import type { Projection } from "./projection.ts";
import type { Repeat } from "./repeats.ts";
import { submitResult } from "./results.ts";
import { append, entryOf, record, type Scene } from "./scene.ts";
import { raiseIncidents, suspensionOf } from "./suspensions.ts";
import { type Declared, declaredOf, noteDeclared, noteEnded, noteOpen, noteStep, releaseIfDone } from "./task-rows.ts";

export interface Submission extends SubmitOptions {
  event: ChainEvent;
  projection: Projection;
  /** Set where a person reconciles the result. */
  reconciled?: { by?: string };
  /** Set where there is an advisor, and it has not been asked yet. */
  mayAsk?: boolean;
  advice?: Advice;
}

const notOnRecord = (task: string): string => `Task ${task} is not on record: it was never started, or has ended.`;

export function requireTask(scene: Scene): Declared {
  const declared = declaredOf(scene);
  if (!declared) throw new ChainbrakeError("NOT_FOUND", notOnRecord(scene.task));
  return declared;
}

const plainAnswer = ({ task, policyHash }: Scene, step: Step): Answer => ({ task, policy: policyHash, ...step });

/** Why the task may do nothing at all, if that is so. */
export function haltOf(scene: Scene, caller?: string, run?: string): Finding | undefined {
  const ended = declaredOf(scene)?.ended;
  return ended ? refusal("TASK_ENDED", `Task ${scene.task} was ended ${ended}.`) : suspensionOf(scene, caller, run);
}

export function endTask(scene: Scene, ended: Declared["ended"]): void {
  const declared = declaredOf(scene);
  if (!declared) return;
  if (declared.ended !== ended) noteEnded(scene, declared, ended);
  if (!declared.ended) append(scene, { kind: "end" });
  for (const request of pendingRequests(scene)) cancel(scene, request);
  releaseIfDone(scene);
}

/** A task, prompt or delegation. Findings about input stand, and hold the calls that follow. */
function submitInput(scene: Scene, event: ChainEvent, fact: Fact): Answer {
  const step = decide(scene.state, fact, payloadOf(event));
  const entry = entryOf(scene, fact, step);
  if (step && scene.monitors && stops(step.decision)) entry.monitored = true;
  record(scene, entry);
  const answer = explain(answerOf(scene.task, entry), "prompt");
  if (step && !scene.monitors) raiseIncidents(scene, step.id, step.findings);
  if (step) noteStep(scene, step, answer.decision, false);
  return answer;
}

function submitTask(scene: Scene, event: TaskEvent, factOf: () => Fact): Answer {
  const digest = digestOf(scene.digester, "task", event);
  const declared = declaredOf(scene);
  if (declared?.digest === digest) return { ...plainAnswer(scene, emptyStep("task")), repeat: true };
  if (declared) throw new ChainbrakeError("CONFLICT", `Task ${event.task} is already declared, and cannot be changed.`);
  noteDeclared(scene, event, digest);
  return submitInput(scene, event, factOf());
}

/** Refuses a call without the engine, and leaves the record of its id as it is. */
export function refuseCall(scene: Scene, { id, tool }: CallEvent, halt?: Finding): Answer {
  const reason = halt ?? refusal("CALL_ID_REUSED", `The id ${id} belongs to an earlier call of this task.`);
  if (declaredOf(scene)) append(scene, { kind: "refusal", step: id, tool, code: reason.code });
  return explain(plainAnswer(scene, emptyStep(id, tool)), "call", reason);
}

function submitCall(scene: Scene, event: CallEvent, submission: Submission): Answer | Repeat | Question {
  const { projection, ran, declare, mayAsk } = submission;
  const { id, tool, args } = event;
  const caller = declare?.agent;
  const earlier = callOnRecord(scene.state, id);
  const refused = ran ? undefined : haltOf(scene, caller, event.run);
  const fact = projection.factIn(scene) as CallFact;
  if (earlier && earlier.state !== "denied") {
    const isSame = earlier.request === fact.request && earlier.run === (event.run ?? MAIN_RUN);
    const isRepeat = isSame && !refused && (ran !== undefined || earlier.state === "authorized");
    return isRepeat ? { repeats: "call", id } : refuseCall(scene, event, refused);
  }

  fact.at = scene.now;
  const step = decide(scene.state, fact, payloadOf(event)) as Step;
  const advice = standingAdvice(scene, fact) ?? submission.advice;
  const question = mayAsk && !advice && !refused && !ran && questionAbout(fact, step);
  if (question) return question;
  const held = { kind: "call", step: id, tool, binding: fact.request, payload: args, caller, advice } as const;
  const answer = gate(scene, { fact, step, held, refused, ran });
  // A read that holds no share of a limit leaves nothing to reconcile.
  if (!stops(answer.decision) && (changesState(fact.effect) || step.totals)) noteOpen(scene, id, tool);
  if (!stops(answer.decision) && isGated(scene.state, fact)) answer.gated = true;
  return answer;
}

function submitCheckpoint(scene: Scene, event: CheckpointEvent, { projection, declare }: Submission): Answer {
  const caller = declare?.agent;
  const fact = projection.factIn(scene) as CheckpointFact;
  const step = decide(scene.state, fact, payloadOf(event)) as Step;
  const shown = step.findings.map(({ key, values }) => [key, values]);
  const binding = digestOf(scene.digester, "checkpoint", [fact.run, fact.step, shown, event.output]);
  const held = { kind: "checkpoint", step: fact.id, binding, payload: event.output, caller } as const;
  const answer = gate(scene, { fact, step, held, refused: haltOf(scene, caller, event.run) });
  if (step.decision === "block" && !scene.monitors && !declaredOf(scene)?.ended) endTask(scene, "by a checkpoint");
  return answer;
}

export function submitEvent(scene: Scene, submission: Submission): Answer | Repeat | Question {
  const { event, projection, declare } = submission;
  if (event.type === "task") return submitTask(scene, event, () => projection.factIn(scene));
  if (declare && !declaredOf(scene)) {
    const task: TaskEvent = { ...declare, type: "task", task: scene.task, tenant: scene.tenant };
    submitTask(scene, task, () => project(scene.state, scene.digester, task));
  }
  if (!declaredOf(scene) && (event.type === "call" || event.type === "checkpoint")) {
    const step = emptyStep(event.id, event.type === "call" ? event.tool : undefined);
    return explain(plainAnswer(scene, step), event.type, refusal("UNKNOWN_TASK", notOnRecord(scene.task)));
  }
  const { ended } = requireTask(scene);
  if (event.type === "call") return submitCall(scene, event, submission);
  if (event.type === "checkpoint") return submitCheckpoint(scene, event, submission);
  if (event.type === "result") return submitResult(scene, event, submission);
  if (ended) throw new ChainbrakeError("CONFLICT", `Task ${scene.task} was ended ${ended}.`);
  return submitInput(scene, event, projection.factIn(scene));
}
