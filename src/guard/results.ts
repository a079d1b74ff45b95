/** Records the outcome of a live call, and withholds its output where a gate or rule says so. */
import { callOnRecord, decide, payloadOf } from "../engine/index.ts";
import { ChainbrakeError } from "../errors.ts";
import type { ResultEvent } from "../events/types.ts";
import type { ResultFact } from "../facts/types.ts";
import { answerOf, emptyStep } from "./answers.ts";
import type { Answer } from "./backend-types.ts";
import { digestOf } from "./digests.ts";
import { gate } from "./gate.ts";
import type { Repeat } from "./repeats.ts";
import { entryOf, record, type Scene } from "./scene.ts";
import type { Submission } from "./submit.ts";
import { noteLost, noteSettled, noteStep } from "./task-rows.ts";

/** A task row: the digest of the one outcome that the call's gate may release. */
const WITHHELD = "@withheld:";

export const outcomeIsFinal = (id: string): ChainbrakeError =>
  new ChainbrakeError("CONFLICT", `Call ${id} already has another outcome, which cannot be changed.`);

/** A result without its call is no outcome. It marks the chain as incomplete, since the model may have seen it. */
function submitStray(scene: Scene, fact: ResultFact): Answer {
  const step = decide(scene.state, fact, {}) ?? emptyStep(fact.id);
  const entry = entryOf(scene, fact, step);
  record(scene, entry);
  noteStep(scene, step, "warn", false);
  return answerOf(scene.task, entry);
}

export function submitResult(scene: Scene, event: ResultEvent, submission: Submission): Answer | Repeat {
  const { state, task, digester } = scene;
  const { projection, reconciled, declare } = submission;
  const { id, output } = event;
  const call = callOnRecord(state, id);
  if (!call && reconciled) throw new ChainbrakeError("NOT_FOUND", `Task ${task} has no call ${id}.`);
  if (!call) return submitStray(scene, projection.factIn(scene) as ResultFact);
  if (call.state === "denied") {
    if (event.state === "denied") return { task, policy: scene.policyHash, ...emptyStep(id), repeat: true };
    throw new ChainbrakeError("CONFLICT", `Call ${id} was not allowed to run, so it can have no outcome.`);
  }

  const outcome = digestOf(digester, output === undefined ? `${event.state} unseen` : event.state, output);
  if (call.withheld && state.task.get(WITHHELD + id) !== outcome) throw outcomeIsFinal(id);
  if (!call.withheld && (call.state === "succeeded" || call.state === "failed")) {
    return { repeats: "result", id, outcome };
  }

  if (event.state === "unobserved") noteLost(scene, id, call.tool);
  else noteSettled(scene, id);
  const fact = projection.factIn(scene) as ResultFact;
  const step = decide(state, fact, payloadOf(event));
  if (!step && !call.withheld) {
    const entry = entryOf(scene, fact);
    entry.outcome = outcome;
    if (reconciled) entry.by = reconciled.by;
    record(scene, entry);
    return answerOf(task, entry);
  }

  const binding = digestOf(digester, "result", [id, outcome]);
  const held = { kind: "result", step: id, tool: call.tool, binding, payload: output, caller: declare?.agent } as const;
  const notes = { outcome, by: reconciled?.by };
  const answer = gate(scene, { fact, step: step ?? emptyStep(id, call.tool), held, notes });
  if (callOnRecord(state, id)?.withheld) state.task.set(WITHHELD + id, outcome);
  return answer;
}
