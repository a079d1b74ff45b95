/** What workflow code and the worker say to each other. The workflow sandbox loads this, so it needs no Node module. */
import {
  ActivityFailure,
  ApplicationFailure,
  ApplicationFailureCategory,
  defaultPayloadConverter,
  type Headers,
} from "@temporalio/common";
import type { DelegateEvent } from "../../events/types.ts";
import type { Answer, TaskOptions } from "../../guard/types.ts";

const HEADER = "chainbrake";
const STOPPED = "CALL_STOPPED";
const PAUSED = "CALL_PAUSED";

/** A workflow's place in a chain. */
export interface Place {
  /** Left out, it is the tenant of the worker's guard. */
  tenant?: string;
  task: string;
  run: string;
}

/** By the child's workflow id. */
export type Children = [string, { run: string; delegation: Delegation }][];

/** Sent with continue-as-new, which children may outlive. */
export interface Continuation extends Place {
  children?: Children;
}

/** Sent with each activity. Every attempt at one call, before and after an approval, shares `operation`. */
export interface Origin extends Place {
  operation: string;
}

/** Why a call, a result or a gate was stopped for good. */
export interface Stop extends Pick<Answer, "tool" | "codes"> {
  /** Fit to show a model. */
  message: string;
  /** The tool did run, and it is the result that is withheld. */
  ran: boolean;
}

export interface Output {
  id: string;
  value: unknown;
}

/** The workflow must wait for a reviewer, or have the output of a tool that ran released. */
export type Pause = { approvalId: string; stop: Stop } | { output: Output };

export interface Gate {
  /** Names the gate, for the reviewer and for a PolicyVersion document's scope. */
  step?: string;
  /** The step's output, for `step_output` rules. */
  output?: unknown;
}

export type Passed = Pick<Answer, "decision" | "codes">;
export type Delegation = Pick<DelegateEvent, "agent" | "tools" | "by">;

/** The activities through which workflow code reaches the guard. */
export interface GuardActivities {
  "chainbrake.startTask"(place: Place, options: Omit<TaskOptions, "id">): Promise<void>;
  "chainbrake.prompt"(place: Place, text: string, options: { author?: string }): Promise<void>;
  "chainbrake.delegate"(place: Place, run: string, delegation: Delegation): Promise<void>;
  "chainbrake.gate"(place: Place, gate: Gate): Promise<Passed>;
  "chainbrake.release"(place: Place, output: Output): Promise<void>;
  /** Completes once the step is worth sending again. `mayDraw` lets a further amount be the reason. */
  "chainbrake.awaitAnswer"(place: Place, approvalId: string, stop: Stop, mayDraw: boolean): Promise<void>;
  "chainbrake.withdraw"(place: Place, approvalId: string): Promise<void>;
  "chainbrake.endTask"(place: Place): Promise<void>;
}

export const isGuardActivity = (activityType: string): boolean => activityType.startsWith("chainbrake.");

export const withHeader = (headers: Headers, place: Origin | Continuation): Headers => ({
  ...headers,
  [HEADER]: defaultPayloadConverter.toPayload(place),
});

export function fromHeader<Sent extends Place>(headers: Headers): Sent | undefined {
  const payload = headers[HEADER];
  return payload && defaultPayloadConverter.fromPayload<Sent>(payload);
}

export const misuse = (message: string): ApplicationFailure =>
  ApplicationFailure.nonRetryable(message, "INVALID_USAGE");

/** A payload codec encrypts a failure's details but not its message, so that names no address or amount. */
export const stopFailure = (stop: Stop): ApplicationFailure =>
  ApplicationFailure.nonRetryable(
    `chainbrake stopped ${stop.tool ?? "a gate"}: ${stop.codes.join(", ")}`,
    STOPPED,
    stop,
  );

/** Benign, so that Temporal neither logs nor counts it as a fault. */
export const pauseFailure = (message: string, pause: Pause): ApplicationFailure =>
  ApplicationFailure.create({
    message,
    type: PAUSED,
    nonRetryable: true,
    details: [pause],
    category: ApplicationFailureCategory.BENIGN,
  });

const detailOf = <Detail>(error: unknown, type: string): Detail | undefined =>
  error instanceof ApplicationFailure && error.type === type ? (error.details?.[0] as Detail) : undefined;

/** The pause that a failed activity asks for, if any. A local activity's failure comes unwrapped. */
export const pauseOf = (error: unknown): Pause | undefined =>
  detailOf(error instanceof ActivityFailure ? error.cause : error, PAUSED);

/**
 * The stop behind the failure of an activity, a gate or a whole workflow. Any other error gives `undefined`.
 *
 * @example
 * const stop = stopOf(error);
 * if (!stop) throw error;
 * return stop.message; // The tool's answer, for the model.
 */
export function stopOf(error: unknown): Stop | undefined {
  return error instanceof Error ? (detailOf(error, STOPPED) ?? stopOf(error.cause)) : undefined;
}
