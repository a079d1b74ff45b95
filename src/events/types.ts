/** What happens in a task, payloads included. Files, the service and the library all speak these events. */

export const EFFECTS = ["read", "draft", "write", "send", "pay", "grant", "destroy"] as const;
export type Effect = (typeof EFFECTS)[number];

export const LABELS = ["private", "untrusted", "secret"] as const;
export type Label = (typeof LABELS)[number];

export const OUTCOMES = ["succeeded", "failed", "unobserved", "denied"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const CALL_STATES = ["proposed", "authorized", "submitted", ...OUTCOMES] as const;
export type CallState = (typeof CALL_STATES)[number];

export const MAIN_RUN = "main";

/** What a task may do. A part that is left out sets no bound. */
export interface Scope {
  effects?: Effect[];
  /** Domains, URL prefixes, addresses, accounts, or names of the policy's `destinations` classes. */
  destinations?: string[];
  resources?: string[];
  /** Caps on the task's sum of each declared amount. */
  totals?: Record<string, number | string>;
  stateChanges?: number;
}

/** Where a coding agent works, as it was when the task began. */
export interface Workspace {
  root: string;
  home?: string;
  /** Destinations that are internal for this task alone, such as its git remotes. */
  internal?: string[];
  /** Git remotes by name, with their URLs as git has them. */
  remotes?: Record<string, string>;
  /** Absolute paths of files and directories that the agent may not change: the policy, hook settings and ledger. */
  protected?: string[];
  /** Absolute paths that it may not read either: the ledger's key. */
  sealed?: string[];
}

/** Where a coding agent makes one call, and its workspace as it is then. It is the host's word, never the model's. */
export interface Situation extends Pick<Workspace, "remotes" | "protected" | "sealed"> {
  cwd?: string;
  /** Other checkouts of the workspace's repository. */
  worktrees?: string[];
}

export interface TaskEvent {
  type: "task";
  task: string;
  tenant?: string;
  agent?: string;
  principal?: string;
  prompt?: string;
  /** Who wrote `prompt`. Left out, it is the user. */
  author?: string;
  /** The name of one of the policy's `intents`. `scope` can narrow it further. */
  intent?: string;
  scope?: Scope;
  /** With `agent`, these are what a PolicyVersion document's scope is matched against. */
  environment?: string;
  workflow?: string;
  /** Under a hook or proxy a person is at hand, so some blocks become questions. */
  host?: "hook" | "proxy";
  workspace?: Workspace;
}

export interface PromptEvent {
  type: "prompt";
  task: string;
  run?: string;
  text: string;
  author?: string;
}

export interface DelegateEvent {
  type: "delegate";
  task: string;
  run: string;
  parent?: string;
  /** Which of the policy's `agents` the sub-agent is. Left out, the same as its parent. */
  agent?: string;
  /** Names or globs. Left out, the sub-agent has its parent's tools. */
  tools?: string[];
  by?: "model" | "code";
}

export interface CallEvent {
  type: "call";
  task: string;
  id: string;
  run?: string;
  seq?: number;
  tool: string;
  /** `null` says that the arguments were not recorded. */
  args: Record<string, unknown> | null;
  after?: string[];
  /** Calls that share a turn were proposed together, so none has seen another's result. */
  turn?: string;
  /** Attempts at one operation share this name. */
  operation?: string;
  /** The host may retry `operation` without having heard that it succeeded, so such an attempt is a duplicate. */
  once?: boolean;
  /** The workflow step, for a PolicyVersion document's scope. */
  step?: string;
  /** ISO 8601, with an offset. */
  at?: string;
  state?: CallState;
  output?: unknown;
  /** The host does not trust the tool to be the one that was labelled, so it is judged as unlabelled. */
  unlabelled?: boolean;
  situation?: Situation;
}

export interface ResultEvent {
  type: "result";
  task: string;
  id: string;
  state: Outcome;
  /** What the model saw, error text included. Left out, a read is taken to have returned data. */
  output?: unknown;
}

export interface CheckpointEvent {
  type: "checkpoint";
  task: string;
  id: string;
  run?: string;
  seq?: number;
  step?: string;
  /** The step's output, for `step_output` rules. */
  output?: unknown;
}

export type ChainEvent = TaskEvent | PromptEvent | DelegateEvent | CallEvent | ResultEvent | CheckpointEvent;
