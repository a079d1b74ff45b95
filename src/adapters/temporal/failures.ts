/** The guard's answers and errors, as Temporal failures. */
import { ApplicationFailure } from "@temporalio/common";
import { ChainbrakeError } from "../../errors.ts";
import type { Answer, Guard, Task } from "../../guard/types.ts";
import { type Place, pauseFailure, type Stop, stopFailure } from "./protocol.ts";

export const guardAt = (guard: Guard, { tenant }: Place): Guard =>
  tenant === undefined ? guard : guard.forTenant(tenant);

export const taskAt = (guard: Guard, place: Place): Task => guardAt(guard, place).task(place.task, place.run);

/** For an answer that stops: a pause while a reviewer can lift it, and otherwise the end. Neither is retried. */
export function failureFor({ tool, codes, approval, message = "" }: Answer, ran = false): ApplicationFailure {
  const stop: Stop = { tool, codes, message, ran };
  if (approval?.status !== "pending") return stopFailure(stop);
  return pauseFailure(`Approval request ${approval.id} is pending: ${codes.join(", ")}`, {
    approvalId: approval.id,
    stop,
  });
}

export const isStoreAway = (error: unknown): boolean =>
  error instanceof ChainbrakeError && error.code === "STORE_UNAVAILABLE";

/** Temporal retries for ever by default, which helps only while the store is away. */
export function rethrow(error: unknown): never {
  if (!(error instanceof ChainbrakeError)) throw error;
  throw ApplicationFailure.create({ message: error.message, type: error.code, nonRetryable: !isStoreAway(error) });
}
