import type { Label } from "../events/types.ts";
import type { Decision, Policy, Suspension } from "../policy/types.ts";

/** Keyed rows of JSON. A row is never changed in place, so a store may share and cache rows freely. */
export interface Table {
  get(key: string): unknown;
  set(key: string, row: unknown): unknown;
  delete(key: string): unknown;
}

/** Everything that a decision depends on. */
export interface State {
  policy: Policy;
  /** Rows of one task. They can be dropped when it ends. */
  task: Table;
  /** Rows that a tenant's tasks share: wide limits, places, effects in flight. */
  tenant: Table;
  /** Time only moves forward, so windows that have long closed can be dropped. */
  live?: boolean;
}

/** An earlier step that led to a finding. */
export interface Cause {
  /** A call's id, `prompt`, or `delegate:<run>`. */
  step: string;
  tool?: string;
  /** What it contributed. */
  fact: Label | "author" | "counted" | "in flight" | "missing";
  evidence: "observed" | "inferred";
}

export type Shown = string | number | boolean | null | (string | number)[];

export interface Finding {
  /** The same for the same objection to the same call. An approval lifts findings by key. */
  key: string;
  code: string;
  /** All of a rule's reason codes, where it has several. */
  codes?: readonly string[];
  decision: Decision;
  /** A rule's or limit's id, or the check's code. */
  rule: string;
  /** The PolicyVersion document that holds the rule, as `id@version`. */
  ruleSet?: string;
  message: string;
  /** What would let the work go on. */
  remedy: string;
  causes: Cause[];
  /** What was evaluated. Never a payload. */
  values?: Record<string, Shown>;
  approvers?: string;
  suspend?: Suspension;
  /** Set where a reviewer may clear the destination for the rest of the task: its key. */
  destination?: string;
  /** Set where a reviewer may instead clear every page of the destination's host: that host. */
  site?: string;
  /** Set where a reviewer may grant a further amount: what this call needs of it. */
  needs?: string;
  /** It comes from an `input` rule, and holds every call until a grant lifts it. */
  standing?: true;
  /** The rule read a payload, so its outcome cannot be derived again. */
  attested?: true;
}

/** Who chose a destination. */
export type Standing = "internal" | "scope" | "user" | "result" | "link" | "reviewer" | "reader" | "author" | "unknown";

export interface Step {
  id: string;
  /** Left out for a checkpoint. */
  tool?: string;
  decision: Decision;
  codes: string[];
  findings: Finding[];
  /** The lineage's labels before this step, each with the step that first brought it. */
  lineage: Cause[];
  destinations?: { shown: string; standing: Standing; from?: string }[];
  /** Running totals, this call included. */
  totals?: { rule: string; used: string; max: string }[];
  /** What the call takes from further amounts that reviewers granted. */
  spends?: Record<string, string>;
  /** A character for each rule that read a payload, in order: `y` matched, `n` did not, `?` could not be evaluated. */
  attested?: string;
}

/** What rules may read beyond the facts: the raw values when live, or the recorded step when deriving again. */
export type Payload =
  { args?: unknown; output?: unknown; input?: unknown } | { recorded: Pick<Step, "attested"> | undefined };
