/** Judges one task's events, already in order, and gathers the steps into a chain. */
import { callOnRecord, type Judged, judge, mergeSteps, project, strictest } from "../engine/index.ts";
import type { Finding, State, Step } from "../engine/types.ts";
import { ChainbrakeError } from "../errors.ts";
import {
  type CallEvent,
  type CallState,
  type ChainEvent,
  type CheckpointEvent,
  MAIN_RUN,
  OUTCOMES,
  type Outcome,
  type ResultEvent,
} from "../events/types.ts";
import { plainDigester } from "../facts/plain-digester.ts";
import type { Judge } from "./sequencer.ts";
import type { Chain, ChainStep, Located, Verdict } from "./types.ts";

const isOutcome = (state: CallState | undefined): state is Outcome => OUTCOMES.includes(state as Outcome);
const isMissingEvidence = ({ code }: Finding): boolean => code === "CHAIN_INCOMPLETE";

export const placeOf = ({ source, line }: Located): string =>
  line === undefined ? source.name : `${source.name}:${line}`;

/** A call that is seen again either moves on in its life, or is another attempt. */
function isAnotherAttempt({ state: before, seq: place }: ChainStep, { state: now, seq }: CallEvent): boolean {
  if (seq !== undefined && seq !== place) return true;
  if (!isOutcome(before) || before === now) return false;
  return !(before === "unobserved" && isOutcome(now));
}

export class ChainBuilder implements Judge {
  /** A step that every call comes after, but which is not on record here. The engine reports it as missing. */
  missingStep: string | undefined;
  readonly #state: State;
  readonly #chain: Chain;
  readonly #steps = new Map<string, ChainStep>();
  /** The id under which the engine knows the latest attempt at a call that was retried under its own id. */
  #attempts: Map<string, string> | undefined;

  constructor(state: State, { event, source, line }: Located, keepsJournal = false) {
    this.#state = state;
    this.#chain = {
      id: event.task,
      source: source.name,
      line,
      verdict: "within_rules",
      decision: "allow",
      steps: [],
      unattached: [],
    };
    if (keepsJournal) this.#chain.journal = [];
  }

  knows(id: string): boolean {
    return this.#steps.has(id);
  }

  judge(item: Located): void {
    try {
      this.#judge(item.event);
    } catch (error) {
      if (!(error instanceof ChainbrakeError)) throw error;
      throw new ChainbrakeError(error.code, `${placeOf(item)}: ${error.message}`, { cause: error });
    }
  }

  finish(): Chain {
    const chain = this.#chain;
    if (chain.unattached.length > 0) {
      const repeated = new Set(chain.steps.flatMap(({ findings }) => findings.map(({ key }) => key)));
      chain.unattached = chain.unattached.filter(({ key, standing }) => !standing || !repeated.has(key));
    }
    conclude(chain);
    return chain;
  }

  #judge(event: ChainEvent): void {
    if (event.type === "result") this.#addResult(event);
    else if (event.type === "checkpoint") this.#addStep(event.id, event);
    else if (event.type === "call") this.#addCall(event);
    else {
      if (event.type === "task") this.#chain.tenant = event.tenant;
      if (event.type === "delegate") {
        this.#chain.parents ??= new Map();
        this.#chain.parents.set(event.run, event.parent ?? MAIN_RUN);
      }
      this.#keepUnattached(this.#apply(event).step);
    }
  }

  #apply(event: ChainEvent): Judged {
    const judged = judge(this.#state, plainDigester, event);
    this.#chain.journal?.push({ ...judged, event, step: judged.step && { ...judged.step } });
    return judged;
  }

  #addCall(event: CallEvent): void {
    const { id, task, state, output } = event;
    const earlier = this.#steps.get(id);
    if (!earlier) {
      this.#addStep(id, this.#linked(event));
      return;
    }
    const fact = project(this.#state, plainDigester, event);
    if (fact.type !== "call" || fact.request !== callOnRecord(this.#state, this.#engineId(id))?.request) {
      throw new ChainbrakeError(
        "INVALID_EVENT",
        `task ${task} already has a step ${id} with another tool or other arguments; give each call its own id`,
      );
    }
    if (isAnotherAttempt(earlier, event)) {
      const attempt = `${id} (step ${this.#chain.steps.length + 1})`;
      this.#addStep(id, { ...this.#linked(event), id: attempt });
      this.#attempts ??= new Map();
      this.#attempts.set(id, attempt);
    } else if (isOutcome(state)) {
      if (state !== earlier.state || output !== undefined) this.#addResult({ type: "result", task, id, state, output });
    } else if (state !== undefined && state !== "proposed") earlier.state = state;
  }

  #linked(event: CallEvent): CallEvent {
    if (!this.#attempts && this.missingStep === undefined) return event;
    const after = (event.after ?? []).map((id) => this.#engineId(id));
    return { ...event, after: this.missingStep === undefined ? after : [...after, this.missingStep] };
  }

  #engineId(id: string): string {
    return this.#attempts?.get(id) ?? id;
  }

  #addStep(id: string, event: CallEvent | CheckpointEvent): void {
    const { fact, step } = this.#apply(event) as Judged & { step: ChainStep };
    step.id = id;
    step.run = event.run ?? MAIN_RUN;
    step.seq = event.seq;
    if (fact.type === "call") {
      step.state = fact.state;
      step.effect = fact.effect;
      step.resource = fact.resource;
      step.amounts = fact.amounts;
    }
    this.#chain.steps.push(step);
    if (event.type === "call" || !this.#steps.has(id)) this.#steps.set(id, step);
  }

  #addResult(event: ResultEvent): void {
    const id = this.#engineId(event.id);
    const { step } = this.#apply(id === event.id ? event : { ...event, id });
    const call = this.#steps.get(event.id);
    if (call?.tool === undefined) {
      this.#keepUnattached(step);
      return;
    }
    call.state = callOnRecord(this.#state, id)?.state ?? event.state;
    if (step) Object.assign(call, mergeSteps(call, step));
  }

  #keepUnattached(step: Step | undefined): void {
    if (step) this.#chain.unattached.push(...step.findings);
  }
}

/** Sets the chain's verdict and decision from its findings. */
export function conclude(chain: Chain): void {
  const { steps, unattached } = chain;
  chain.verdict = verdictOf([...steps.flatMap(({ findings }) => findings), ...unattached]);
  const decided = [...steps, ...unattached.filter((finding) => !isMissingEvidence(finding))];
  chain.decision = strictest(decided.map(({ decision }) => decision));
}

export function verdictOf(findings: Finding[]): Verdict {
  if (findings.length === 0) return "within_rules";
  return findings.some(isMissingEvidence) ? "incomplete" : "at_risk";
}
