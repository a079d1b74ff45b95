/** A policy as the engine uses it: validated, combined and compiled. */
import type { Effect, Label, Scope, Situation, Workspace } from "../events/types.ts";

/** From loosest to strictest. */
export const DECISIONS = ["allow", "warn", "require_approval", "block"] as const;
export type Decision = (typeof DECISIONS)[number];

export const CHECK_CODES = [
  "LETHAL_TRIFECTA",
  "LINEAGE_TO_EXTERNAL_SINK",
  "SECRET_TO_EXTERNAL",
  "UNVOUCHED_CONTROL",
  "UNVOUCHED_DESTINATION",
  "UNVOUCHED_LINK",
  "DICTATED_WRITE",
  "NEW_DESTINATION",
  "NEW_EFFECT",
  "NEW_RESOURCE",
  "DELEGATION_EXCEEDED",
  "CUMULATIVE_LIMIT_EXCEEDED",
  "INVALID_AMOUNT",
  "DUPLICATE_EFFECT_RISK",
  "CHAIN_INCOMPLETE",
  "UNKNOWN_TOOL",
  "FORBIDDEN_CALL",
] as const;
export type CheckCode = (typeof CHECK_CODES)[number];

/** How to read a tool's result. Field and argument names may be dotted paths. */
export interface ResultLabels {
  /** `secret` always comes with `private`. */
  returns: readonly Label[];
  author?: readonly string[];
  readers?: readonly string[];
  vouches?: readonly string[];
  insiders?: boolean;
  notFound?: readonly string[];
  /** The result is withheld until a reviewer releases it. */
  outputGate?: { approvers?: string };
}

/** How to read one call of a tool. */
export interface ToolLabels {
  effect: Effect;
  result: ResultLabels;
  to?: readonly string[];
  controls?: readonly string[];
  /** Left out: every argument but `to`. */
  content?: readonly string[];
  carries?: readonly string[];
  /** What `carries` names is a credential. */
  carriesSecret?: boolean;
  /** What `carries` names may itself hold the orders to send it. */
  carriesUntrusted?: boolean;
  /** The only labels that what the call writes can pass on, beside those of what it copies. Left out: all. */
  leaves?: readonly Label[];
  ids?: readonly string[];
  amounts?: readonly string[];
  resource?: string;
  /** Arguments that name stored things: written by a call that changes state, else read. */
  place?: readonly string[];
  /** Arguments that name stored things which a call reads, whatever its effect. */
  readsPlace?: readonly string[];
  idempotencyKey?: string;
  idempotent?: boolean;
  /** `true` exempts the call from DICTATED_WRITE. */
  mayQuote?: boolean;
  /** Named ways out that are internal until a call of the task re-points them, such as a git remote. */
  routes?: readonly string[];
  reroutes?: readonly string[];
  /** If one of `from` has been re-pointed, then so are `to`, as when a script is copied. */
  copiesRoutes?: { from: readonly string[]; to: readonly string[] };
  /** The result can be any text that the caller works out, so it vouches for no link. */
  computes?: boolean;
  /** The call is never allowed, for this reason. */
  forbid?: string;
}

/** One `when` entry. Its labels are whole: the tool's, with the entry's laid over them. */
export interface Variant {
  /** Whether the entry's `args` globs match; true if it has none. */
  matches(args: Record<string, unknown>): boolean;
  /** If set, whether the call must have destinations that are all internal, or must not. */
  internal?: boolean;
  labels: ToolLabels;
}

/** A call restated in plainer terms, such as a shell command as the files and hosts that it touches. */
export interface Interpretation {
  labels: ToolLabels;
  args: Record<string, unknown>;
}

export interface Tool {
  /** The name under which limits, rules and delegations know it. */
  name: string;
  factKey: string;
  /** False for a tool that has no labels; `labels` then holds only the facts that rules read from it. */
  labelled: boolean;
  labels: ToolLabels;
  when: readonly Variant[];
  /** Takes the place of `labels` and `when` for calls with recorded arguments. */
  interpret?(args: Record<string, unknown>, workspace?: Workspace, situation?: Situation): Interpretation;
  limits: readonly Limit[];
  /** Bounds that rules read through `upTo`, as plain decimal strings. */
  bands: readonly { field: string; bound: string }[];
}

export interface Limit {
  id: string;
  /** The amount to sum. Left out, calls are counted. */
  sum?: string;
  /** A plain decimal string. */
  max: string;
  /** `task`, `agent`, `principal`, `tenant` or `ids` fields. */
  per: readonly string[];
  withinMs?: number;
  then?: Decision;
  approvers?: string;
  suspend?: Suspension;
}

export type Suspension = "task" | "agent";
export type InterceptionPoint = "input" | "tool_call" | "tool_result" | "step_output" | "policy_gate";

/** A value that rules read. `text` is the path as written, and `slot` numbers the policy's distinct paths from 0. */
export type FactPath = { text: string; slot: number } & (
  | { kind: "action"; name: "tool" | "effect" | "destination" | "destinations" | "destinationClasses" | "external" }
  /** `context.action.args.…`, `context.output.…` (of a result or checkpoint), and `context.input` (a prompt's text). */
  | { kind: "payload"; name: "args" | "output" | "input"; keys: readonly string[] }
  /** `context.task.<name>` */
  | { kind: "task"; name: "agent" | "principal" | "tenant" | "environment" | "workflow" }
  /** `context.run.labels.<label>`: whether the lineage has it. */
  | { kind: "label"; label: Label }
  /** `context.run.tools.<key>.<name>` */
  | { kind: "count"; key: string; name: "calls" | "succeeded" }
  /** `context.run.tools.<key>.<name>.<field>` */
  | {
      kind: "field";
      key: string;
      name: "numericSums" | "numericMaximums" | "argValues" | "succeededValues";
      field: string;
    }
  /** `context.run.tools.<key>.before.<other>`: its first call came before the other's latest. */
  | { kind: "order"; key: string; other: string }
  /** `context.run.tools.<key>.upTo.<field>.<bound>.<name>`, with `_` for the bound's decimal point. */
  | { kind: "band"; key: string; field: string; bound: string; name: "calls" | "sum" }
);

export interface FactSource {
  /** `undefined` for a missing value. What it throws passes through the rule. */
  read(path: FactPath): unknown;
}

export interface Rule {
  id: string;
  decision: Decision;
  reason: string;
  /** Never empty. */
  codes: readonly string[];
  approvers?: string;
  suspend?: Suspension;
  /** The paths that it reads, and those of its `evaluatedFields`. */
  reads: readonly FactPath[];
  /** Throws an Error when it cannot be evaluated. The message names the path, and never holds a value. */
  holds(facts: FactSource): boolean;
}

/** The rules of one PolicyVersion document, or those of the plain policy files with their templates. */
export interface RuleSet {
  id: string;
  version?: string;
  /** An empty list matches everything. */
  scope: Record<"workflowIds" | "agentIds" | "stepIds" | "environments", readonly string[]>;
  /** Holds for a call or checkpoint that none of the set's rules matches. */
  defaultDecision: Decision;
  beforeCall(factKey: string): readonly Rule[];
  atInput: readonly Rule[];
  atResult: readonly Rule[];
  atCheckpoint: readonly Rule[];
}

/** The entry of `agents` that stands for every agent that has none of its own. */
export const ANY_AGENT = "*";

export interface Agent {
  has(tool: string): boolean;
  serves(principal: string | undefined): boolean;
  delegatesTo: readonly string[];
}

/** A named task scope. */
export interface Intent {
  has(tool: string): boolean;
  scope: Scope;
}

export interface Policy {
  internal: readonly string[];
  destinations: Readonly<Record<string, readonly string[]>>;
  safeToFetch: readonly string[];
  /** Answers for any name. A tool without labels is a `send` that returns private, untrusted data. */
  tool(name: string): Tool;
  /** Left out where the policy has no `agents`. An agent that it does not know has no tools. */
  agent?(name: string): Agent | undefined;
  intents: ReadonlyMap<string, Intent>;
  ruleSets: readonly RuleSet[];
  checks: Readonly<Partial<Record<CheckCode, Decision>>>;
}
