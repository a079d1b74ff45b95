/** What the console's page reads from its server. */
import type { Advice } from "../advisor/types.ts";
import type { Step } from "../engine/types.ts";
import type { CallState, Effect, Label } from "../events/types.ts";
import type { CallFact } from "../facts/types.ts";
import type { Approval, TaskSummary } from "../guard/backend-types.ts";
import type { Decision } from "../policy/types.ts";
import type { Capability, Reach } from "../reach/types.ts";

export const TRIAGE_CAUSES = ["outside_influence", "missing_rule", "legitimate_flow", "analysis_error"] as const;
export type TriageCause = (typeof TRIAGE_CAUSES)[number];

export interface Triage {
  /** The step's key. */
  step: string;
  cause: TriageCause;
  by: string;
  at: number;
}

/** A node of the chain's graph. `decision` and `findings` are as they were before any approval. */
export interface StepView extends Step, Pick<CallFact, "turn" | "after" | "amounts" | "ids"> {
  /** Unique in the chain, which an id need not be. */
  key: string;
  kind: "start" | "prompt" | "delegate" | "call" | "checkpoint";
  run: string;
  /** Of a delegation: the run that made it. */
  parent?: string;
  /** The number of its record. */
  seq: number;
  at?: number;
  effect?: Effect;
  state?: CallState;
  /** The labels that it brought into its run. */
  labels: Label[];
  /** No result is on record, so `labels` are the declared ones. */
  inferred?: boolean;
  /** A stop was only noted: the guard monitored, or the record is a trace or a plan. */
  unenforced?: boolean;
  /** The call ran, and its result is kept from the model. */
  withheld?: boolean;
  /** How often it was sent before, and stopped. */
  retries?: number;
  approval?: Pick<Approval, "id" | "status" | "by" | "note">;
  /** A model's opinion. A finding that follows from it has `values.probabilistic`. */
  advice?: Advice;
  /** Known for a trace or in the lab. The ledger keeps none. */
  args?: Record<string, unknown> | null;
}

export interface ChainView {
  summary: TaskSummary;
  steps: StepView[];
  /** The task's earliest records are not among `steps`. */
  isCut: boolean;
  /** The number of the newest record that `steps` reflect. */
  head?: number;
  triage: Triage[];
}

export interface Overview {
  /** The number of the newest record. Views need reading again only once it has moved. */
  head: number;
  pending: number;
  unobserved: number;
  suspended: number;
  /** The records were made from trace files, so there is nothing live to act on. */
  isImported: boolean;
}

export interface Page<Item> {
  items: Item[];
  /** Pass as `before` to go on. Left out at the end. */
  next?: string;
}

export interface TrailLine {
  seq: number;
  at: number;
  task: string;
  step?: string;
  kind: "call" | "result" | "approval" | "suspension" | "other";
  text: string;
  decision?: Decision;
  codes: string[];
}

export interface Counts {
  tasks: number;
  calls: number;
  stopped: number;
  /** Tasks with at least one stop, with a finding that blocks, and with evidence missing. */
  interrupted: number;
  blocked: number;
  incomplete: number;
}

export interface Trends {
  periodMs: number;
  /** Oldest first. A task counts in the period in which it began. */
  periods: (Counts & { start: number })[];
  /** How many tasks have each code, the most frequent first. */
  codes: { code: string; tasks: number }[];
  /** Set where there were too many tasks to count: those before this time are left out. */
  countedSince?: number;
}

export interface SavedCase {
  /** A cases file, in YAML. */
  text: string;
  /** It gives the recorded decision under the recorded policy. */
  reproduces: boolean;
  /** It passes under the recorded policy. */
  passes: boolean;
}

export interface CapabilityView extends Omit<Capability, "chain"> {
  /** In words, since the events can run to thousands. */
  chain: string;
  /** The tools that the chain calls. */
  called: string[];
}

export interface ReachView extends Omit<Reach, "capabilities"> {
  capabilities: CapabilityView[];
}
