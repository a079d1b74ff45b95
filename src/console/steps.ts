/** Gathers a task's records into the steps of its graph. Pure, so that the lab uses it too. */

import { withAdvice } from "../advisor/finding.ts";
import { mergeSteps, stops } from "../engine/index.ts";
import { withFindings } from "../engine/with-findings.ts";
import { MAIN_RUN } from "../events/types.ts";
import type { CallFact, CheckpointFact, PromptFact, ResultFact } from "../facts/types.ts";
import { emptyStep, refusal } from "../guard/answers.ts";
import type { RefusalCode } from "../guard/backend-types.ts";
import type { EventEntry } from "../guard/scene.ts";
import type { Entry } from "../ledger/types.ts";
import type { StepView } from "./types.ts";

export interface Recorded {
  seq: number;
  at?: number;
  entry: Entry;
  args?: StepView["args"];
}

type Particulars = Pick<StepView, "id" | "kind"> & Partial<StepView>;

function refused(step: StepView, code: string): StepView {
  const reason = refusal(code as RefusalCode, "The guard refused it, whatever the policy says.");
  return withFindings(step, [reason, ...step.findings]);
}

class Steps {
  /** By key, in order. */
  readonly #steps = new Map<string, StepView>();
  /** By id: the latest step that has it, and what that asked for. */
  readonly #latest = new Map<string, { key: string; request?: string }>();
  readonly #approvals = new Map<string, NonNullable<StepView["approval"]>>();

  get all(): StepView[] {
    return [...this.#steps.values()];
  }

  add(record: Recorded): void {
    const { entry } = record;
    if (entry.kind === "event") this.#addEvent(record, entry);
    else if (entry.kind === "approval") this.#addApproval(entry);
    else if (entry.kind === "refusal") {
      const step = this.#stepOf(record, { id: entry.step, tool: entry.tool, kind: "call", state: "denied" });
      this.#steps.set(step.key, refused(step, entry.code));
    }
  }

  #addEvent(record: Recorded, entry: EventEntry): void {
    const { fact } = entry;
    if (fact.type === "task" || fact.type === "prompt") {
      this.#addPrompt(record, entry, fact.type === "task" ? fact.prompt : fact);
    } else if (fact.type === "delegate") {
      const { run, parent, by } = fact;
      const labels: StepView["labels"] = by === "model" ? ["untrusted"] : [];
      this.#keep(entry, this.#stepOf(record, { id: `delegate:${run}`, kind: "delegate", run, parent, labels }));
    } else if (fact.type === "result") this.#addResult(record, entry, fact);
    else if (fact.type !== "grant") this.#addAttempt(record, entry, fact);
  }

  #addPrompt(record: Recorded, entry: EventEntry, prompt: PromptFact | undefined): void {
    const labels: StepView["labels"] = prompt?.foreign ? ["untrusted"] : [];
    this.#keep(
      entry,
      this.#stepOf(record, { id: "prompt", kind: prompt ? "prompt" : "start", run: prompt?.run ?? MAIN_RUN, labels }),
    );
  }

  /** A stopped step that is sent again unchanged stays one step, in the place of its last attempt. */
  #addAttempt(record: Recorded, entry: EventEntry, fact: CallFact | CheckpointFact): void {
    const request = fact.type === "call" ? fact.request : fact.type;
    const earlier = this.#withId(fact.id);
    const isRetry = earlier && stops(earlier.decision) && this.#latest.get(fact.id)?.request === request;
    const particulars: Particulars = { id: fact.id, kind: fact.type, run: fact.run };
    if (isRetry) {
      this.#steps.delete(earlier.key);
      Object.assign(particulars, { key: earlier.key, retries: (earlier.retries ?? 0) + 1, approval: earlier.approval });
    }
    if (fact.type === "call") {
      const { effect, state, turn, after, amounts, ids } = fact;
      const labels = state === "denied" ? [] : fact.result.returns;
      Object.assign(particulars, { effect, state, turn, after, amounts, ids, labels, inferred: labels.length > 0 });
    }
    this.#keep(entry, this.#stepOf(record, particulars), request);
  }

  #addResult(record: Recorded, entry: EventEntry, { id, state, labels, inferred, withheld }: ResultFact): void {
    const call = this.#withId(id);
    if (!call) {
      this.#keep(entry, this.#stepOf(record, { id, kind: "call", tool: "(no call on record)", state }));
      return;
    }
    if (state !== "unobserved") Object.assign(call, { labels: withheld ? [] : labels, inferred, withheld });
    call.state = state;
    if (entry.monitored) call.unenforced = true;
    if (!entry.step) return;
    // A result that is sent again, once approved, brings the same findings.
    const findings = entry.step.findings.filter(({ key }) => !call.findings.some((known) => known.key === key));
    Object.assign(call, mergeSteps(call, { ...entry.step, findings }));
  }

  #addApproval({ id, status, step: stepId, by, note }: Extract<Entry, { kind: "approval" }>): void {
    const approval = Object.assign(this.#approvals.get(id) ?? { id }, { status }, by !== undefined && { by, note });
    this.#approvals.set(id, approval);
    const step = this.#withId(stepId);
    if (step && status === "pending") step.approval = approval;
  }

  #withId(id: string): StepView | undefined {
    const latest = this.#latest.get(id);
    return latest && this.#steps.get(latest.key);
  }

  #stepOf({ seq, at, args, entry }: Recorded, particulars: Particulars): StepView {
    const { id } = particulars;
    const { step = emptyStep(id), advice } = entry.kind === "event" ? entry : {};
    const key = this.#steps.has(id) ? `${id} #${seq}` : id;
    return { ...withAdvice(step, advice), advice, key, seq, at, args, run: MAIN_RUN, labels: [], ...particulars };
  }

  #keep(entry: EventEntry, step: StepView, request?: string): void {
    if (entry.monitored || entry.ran) step.unenforced = true;
    if (entry.approved) step.approval = this.#approvals.get(entry.approved.id);
    this.#steps.set(step.key, entry.refused ? refused(step, entry.refused) : step);
    this.#latest.set(step.id, { key: step.key, request });
  }
}

export function stepsOf(records: readonly Recorded[]): StepView[] {
  const steps = new Steps();
  for (const record of records) steps.add(record);
  return steps.all;
}
