/** The lower layer: plain JSON in and out, so that a store and a remote service can both stand behind it. */
import type { Advice, AdvisorOptions } from "../advisor/types.ts";
import type { Finding, Step } from "../engine/types.ts";
import type { CallEvent, ChainEvent, Effect, Outcome, TaskEvent } from "../events/types.ts";
import type { Decision, PolicyDocument } from "../policy/index.ts";

/** Codes of the findings that the guard adds to the engine's. Each is a block. */
export type RefusalCode =
  "SUSPENDED" | "TASK_ENDED" | "UNKNOWN_TASK" | "CALL_ID_REUSED" | "APPROVAL_REJECTED" | "TOO_MANY_APPROVALS";

/**
 * The answer to any event, once it is recorded. `decision` is final: `allow` and `warn` go ahead, the others do not.
 * A stopped result must be kept from the model. A stopped task or prompt holds the task's later calls.
 */
export interface Answer extends Step {
  task: string;
  /** Hash of the policy in force. */
  policy: string;
  /** Of a call, by its tool's labels. */
  effect?: Effect;
  /** The advisor's opinion, where it was asked. A finding that follows from it is in `findings`. */
  advice?: Advice;
  /** On a stop: why, and what can be done, in words fit to show a model. */
  message?: string;
  /** The pending request on `require_approval`, or the rejected one on a block with APPROVAL_REJECTED. */
  approval?: Pick<Approval, "id" | "status" | "approvers" | "expiresAt" | "by" | "note">;
  /** The approval that was used, and the findings that it took out of `findings`. */
  approved?: { id: string; lifted: Finding[] };
  /** What the decision would have been, had the guard not only monitored. `decision` is then `warn`. */
  monitored?: Decision;
  /** Of an allowed call: its result may be withheld, so show no part of it early. A `repeat` does not say. */
  gated?: true;
  /** The event was already on record, and nothing more was reserved. The tool may be running already. */
  repeat?: true;
}

export interface SubmitOptions {
  /** Declares the task so, in the same transaction, if it is not on record. Otherwise an unknown task runs nothing. */
  declare?: Omit<TaskEvent, "type" | "task">;
  /**
   * The call has already run, so it is recorded as authorized whatever the decision: the host's user said yes to a
   * held call (`by` names them, and its pending approval is closed), or a provider ran its own tool.
   */
  ran?: { by?: string };
}

export type ApprovalStatus = "pending" | "approved" | "rejected" | "expired" | "used" | "cancelled";

export interface Approval {
  id: string;
  tenant: string;
  task: string;
  agent?: string;
  /** What is held: a call, a call's result, or a checkpoint. */
  kind: "call" | "result" | "checkpoint";
  /** The id of the call or checkpoint that first asked. */
  step: string;
  tool?: string;
  status: ApprovalStatus;
  /** What approving lifts. */
  findings: Finding[];
  /** A reviewer must be in every one of these groups. */
  approvers: string[];
  /** ISO 8601. */
  requestedAt: string;
  expiresAt: string;
  by?: string;
  note?: string;
  /** The call's arguments, or the held output. They are erased once the request is no longer pending. */
  args?: unknown;
  output?: unknown;
}

/** Whoever calls the guard vouches for this identity. */
export interface Reviewer {
  name: string;
  groups?: readonly string[];
}

export interface Review {
  decision: "approve" | "reject";
  by: Reviewer;
  note?: string;
  /** Also clears, for the rest of the task, each destination that a finding offers. */
  clearDestination?: boolean;
  /** Also clears every page of each host that a finding offers. Not for a host that strangers share. */
  clearSite?: boolean;
  /** Also grants this much more, this call included, under one limit or rule. `rule` may be left out if only one finding offers it. */
  further?: { amount: number | string; rule?: string };
}

export interface ListQuery {
  /** Left out: every tenant. */
  tenant?: string;
  limit?: number;
}

export interface ApprovalQuery extends ListQuery {
  task?: string;
  /** Default: `pending`. */
  status?: ApprovalStatus | "all";
}

/** A call that may have had its effect: its outcome was lost, or is overdue. */
export interface UnobservedCall {
  tenant: string;
  task: string;
  id: string;
  tool: string;
  authorizedAt: string;
  reason: "lost" | "overdue";
}

export interface Reconciliation {
  task: string;
  id: string;
  state: Extract<Outcome, "succeeded" | "failed">;
  output?: unknown;
  by?: string;
}

export interface SuspensionOrder {
  target: "task" | "agent" | "tenant";
  /** The task's id or the agent's name. A tenant needs none. */
  name?: string;
  by: string;
  reason?: string;
}

export interface Suspended extends Required<Omit<SuspensionOrder, "reason">> {
  tenant: string;
  reason?: string;
  since: string;
  /** Set where a rule did it, which makes it an incident: the rule, and the task and step that broke it. */
  incident?: { rule: string; task: string; step: string };
}

export interface TaskSummary {
  tenant: string;
  task: string;
  agent?: string;
  principal?: string;
  startedAt: string;
  ended?: true;
  calls: number;
  stopped: number;
  /** The strictest decision, before approvals and monitor mode. */
  worst: Decision;
  codes: string[];
  /** Pass as `before` for the next page. */
  cursor: string;
}

/** A place in a chain. */
export interface Position {
  tenant: string;
  task: string;
  run: string;
}

/** Where events are judged and recorded. Expected failures reject with a ChainbrakeError, and then nothing may run. */
export interface Backend {
  submit(tenant: string, event: ChainEvent, options?: SubmitOptions): Promise<Answer>;
  /** Judges proposed calls on top of the task's record. Nothing is kept. */
  checkPlan(tenant: string, task: string, calls: readonly CallEvent[]): Promise<Step[]>;
  endTask(tenant: string, task: string): Promise<void>;

  /** Rejects with NOT_FOUND for an unknown id, as for another tenant's. */
  approval(tenant: string, id: string): Promise<Approval>;
  /** Newest first. */
  approvals(query?: ApprovalQuery): Promise<Approval[]>;
  /** Rejects with FORBIDDEN for the wrong reviewer, and CONFLICT once the request is no longer pending. */
  review(tenant: string, id: string, review: Review): Promise<Approval>;
  /** Withdraws a request that is pending, or approved and unused. Any other is returned as it is. */
  cancelApproval(tenant: string, id: string): Promise<Approval>;

  outcomes(query?: ListQuery & { task?: string }): Promise<UnobservedCall[]>;
  reconcile(tenant: string, outcome: Reconciliation): Promise<Answer>;

  suspend(tenant: string, order: SuspensionOrder): Promise<void>;
  resume(tenant: string, order: SuspensionOrder): Promise<void>;
  suspensions(query?: ListQuery): Promise<Suspended[]>;

  makeHandle(position: Position): Promise<string>;
  /** Rejects with FORBIDDEN unless the handle was signed with this ledger's key, for this tenant. */
  openHandle(tenant: string, handle: string): Promise<Position>;
  close(): Promise<void>;
}

export interface LocalBackend extends Backend {
  /** Hash of the policy in force. */
  readonly policyHash: string;
  /** Puts a policy in force from the next event. If it throws, the last one stays. */
  setPolicy(document: PolicyDocument): void;
  /** Newest first. */
  tasks(query: { tenant: string; before?: string; limit?: number }): Promise<TaskSummary[]>;
  task(tenant: string, task: string): Promise<TaskSummary | undefined>;
  /** Ends expired approvals and erases what they held. It also runs by itself while the backend is in use. */
  sweep(): Promise<void>;
}

/** Listeners run after the record is safe. What they throw goes to `onError`, and changes no decision. */
export interface Listeners {
  /** Each call and checkpoint, and any other event with a finding. */
  onDecision?(answer: Answer, tenant: string): unknown;
  /** A new request, without the payload that it holds. */
  onApprovalRequest?(approval: Approval): unknown;
  onIncident?(incident: Suspended): unknown;
  /** Faults that no caller can be told of, such as a broken policy file under watch. Default: a process warning. */
  onError?(error: unknown): void;
}

export interface LiveOptions extends Listeners {
  /** `monitor` records what would have been stopped and lets it run. An admin's suspension still holds. */
  mode?: "enforce" | "monitor";
  /** Asks a model for a second opinion on each call that changes state or reaches out. It can only tighten. */
  advisor?: AdvisorOptions;
  /** Milliseconds since 1970. */
  now?(): number;
  /** From the request to its last use. Default: one hour. */
  approvalLifetimeMs?: number;
  /** A call with no outcome after this long is listed as unobserved. Default: 15 minutes. */
  overdueAfterMs?: number;
}
