/** Carries a held event through its approval, where the caller has asked to wait or has a person at hand. */
import { setTimeout as sleep } from "node:timers/promises";
import type { ChainEvent } from "../events/types.ts";
import type { Answer, Approval, Backend } from "./backend-types.ts";
import type { ApprovalOptions } from "./types.ts";

const FIRST_POLL_MS = 20;
const SLOWEST_POLL_MS = 1000;

export async function waitFor(backend: Backend, tenant: string, id: string, signal?: AbortSignal): Promise<Approval> {
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.5, SLOWEST_POLL_MS)) {
    const approval = await backend.approval(tenant, id);
    await cancelIfAborted(backend, tenant, id, signal);
    if (approval.status !== "pending") return approval;
    // An abort ends the pause early, and is handled above.
    await sleep(pause, undefined, { signal }).catch(() => undefined);
  }
}

async function cancelIfAborted(backend: Backend, tenant: string, id: string, signal?: AbortSignal): Promise<void> {
  if (!signal?.aborted) return;
  await backend.cancelApproval(tenant, id);
  signal.throwIfAborted();
}

async function answered(backend: Backend, tenant: string, id: string, options: ApprovalOptions): Promise<Approval> {
  const { ask, waitForApproval, signal } = options;
  let approval = await backend.approval(tenant, id);
  const review = approval.status === "pending" ? await ask?.(approval) : undefined;
  await cancelIfAborted(backend, tenant, id, signal);
  if (review) approval = await backend.review(tenant, id, review);
  return waitForApproval ? waitFor(backend, tenant, id, signal) : approval;
}

/** Sends the event again after each answer. New findings may need a new approval, so it can take several rounds. */
export async function seeThrough(
  backend: Backend,
  tenant: string,
  event: ChainEvent,
  held: Answer,
  options: ApprovalOptions,
): Promise<Answer> {
  let answer = held;
  while (answer.approval?.status === "pending" && (options.ask || options.waitForApproval)) {
    const { id, status } = await answered(backend, tenant, answer.approval.id, options);
    if (status === "pending") break;
    if (status === "expired" || status === "cancelled") {
      const message = `${answer.message?.split("\n")[0]}\nApproval request ${id} ended without an answer: it is ${status}.`;
      return { ...answer, approval: { ...answer.approval, status }, message };
    }
    answer = await backend.submit(tenant, event);
  }
  return answer;
}
