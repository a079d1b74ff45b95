/** Judges one fact against the state. Nothing here writes a row. */
import { MAIN_RUN } from "../events/types.ts";
import type { CallFact, CheckpointFact, Fact, PromptFact, ResultFact, TaskFact } from "../facts/types.ts";
import { chainIncomplete } from "./checks/chain-incomplete.ts";
import { withinDelegation } from "./checks/delegation.ts";
import { dictatedWrite } from "./checks/dictated-write.ts";
import { duplicateEffect } from "./checks/duplicate-effect.ts";
import { lineageToExternalSink } from "./checks/external-sink.ts";
import { forbiddenCall } from "./checks/forbidden-call.ts";
import { invalidAmount } from "./checks/invalid-amount.ts";
import { lethalTrifecta } from "./checks/lethal-trifecta.ts";
import { withinLimits } from "./checks/limits.ts";
import { outputGate } from "./checks/output-gate.ts";
import { policyRules } from "./checks/rules.ts";
import { withinScope } from "./checks/scope.ts";
import { secretToExternal } from "./checks/secret-to-external.ts";
import { unknownTool } from "./checks/unknown-tool.ts";
import { unvouchedControl } from "./checks/unvouched-control.ts";
import { unvouchedDestination } from "./checks/unvouched-destination.ts";
import { unvouchedLink } from "./checks/unvouched-link.ts";
import { callContext, type StepContext, stepContext } from "./context.ts";
import { codesOf, strictest } from "./findings.ts";
import { standingFindings } from "./grants.ts";
import { causesOf } from "./lineage.ts";
import { callOnRecord, strayResult } from "./records.ts";
import type { Payload, State, Step } from "./types.ts";

function decideCall(state: State, call: CallFact, payload: Payload): Step {
  const context = callContext(state, call);
  forbiddenCall(context);
  lethalTrifecta(context);
  secretToExternal(context);
  lineageToExternalSink(context);
  unvouchedControl(context);
  unvouchedDestination(context);
  unvouchedLink(context);
  dictatedWrite(context);
  withinScope(context);
  withinDelegation(context);
  invalidAmount(context);
  withinLimits(context);
  duplicateEffect(context);
  chainIncomplete(context);
  unknownTool(context);
  policyRules(context, payload, "call", call.step);

  const { step, destinations } = context;
  step.findings.push(...standingFindings(state));
  if (destinations.length > 0) {
    step.destinations = destinations.map(({ destination, standing, from }) => ({
      shown: destination.shown,
      standing,
      from,
    }));
  }
  return conclude(context);
}

function decideCheckpoint(state: State, checkpoint: CheckpointFact, payload: Payload): Step {
  const context = stepContext(state, checkpoint.run, checkpoint.id, checkpoint);
  chainIncomplete(context);
  policyRules(context, payload, "checkpoint", checkpoint.step);
  context.step.findings.push(...standingFindings(state));
  return conclude(context);
}

function decideInput(
  state: State,
  prompt: PromptFact | undefined,
  payload: Payload,
  task?: TaskFact,
): Step | undefined {
  if (state.policy.ruleSets.every(({ atInput }) => atInput.length === 0)) return undefined;
  const context = stepContext(state, prompt?.run ?? MAIN_RUN, "prompt");
  policyRules(task ? { ...context, task } : context, payload, "input");
  for (const finding of context.step.findings) finding.standing = true;
  return concludeIfAny(context);
}

/** Whether anything judges the call's result. */
export const isGated = ({ policy }: State, { result }: Pick<CallFact, "result">): boolean =>
  Boolean(result.outputGate) || policy.ruleSets.some(({ atResult }) => atResult.length > 0);

function decideResult(state: State, result: ResultFact, payload: Payload): Step | undefined {
  const call = callOnRecord(state, result.id);
  if (!call) {
    const context = { ...stepContext(state, MAIN_RUN, result.id), lineage: strayResult(result.id) };
    chainIncomplete(context);
    return conclude(context);
  }
  if (!isGated(state, call) || result.state !== "succeeded") return undefined;
  const context = stepContext(state, call.run, call.id);
  context.step.tool = call.tool;
  outputGate(context, call);
  policyRules({ ...context, action: call }, payload, "result", call.step);
  return concludeIfAny(context);
}

export function conclude({ step, lineage }: StepContext): Step {
  step.lineage = causesOf(lineage, "private", "untrusted", "secret");
  if (step.findings.length === 0) return step;
  step.decision = strictest(step.findings.map(({ decision }) => decision));
  step.codes = codesOf(step.findings);
  return step;
}

const concludeIfAny = (context: StepContext): Step | undefined =>
  context.step.findings.length > 0 || context.step.attested ? conclude(context) : undefined;

/** A step for every call and checkpoint. For a prompt or result, one only where there is something to record. */
export function decide(state: State, fact: Fact, payload: Payload): Step | undefined {
  switch (fact.type) {
    case "call":
      return decideCall(state, fact, payload);
    case "checkpoint":
      return decideCheckpoint(state, fact, payload);
    case "task":
      return decideInput(state, fact.prompt, payload, fact);
    case "prompt":
      return decideInput(state, fact, payload);
    case "result":
      return decideResult(state, fact, payload);
    default:
      return undefined;
  }
}
