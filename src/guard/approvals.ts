/** The life of an approval request, as rows. */
import { randomBytes } from "node:crypto";
import type { Advice } from "../advisor/types.ts";
import { taskOnRecord } from "../engine/index.ts";
import type { Finding, Table } from "../engine/types.ts";
import type { Approval, ApprovalStatus } from "./backend-types.ts";
import { stableJson } from "./digests.ts";
import { append, isoTime, type Scene, sortableTime } from "./scene.ts";

export const APPROVAL = "@approval:";
/** Exists while a request is pending, and is the only row that holds a payload. Stores erase it securely. */
export const HELD = "@held:";
/** Task rows: the request for a binding, and the ids of those that are pending. */
const ASKED = "@asked:";
const PENDING = "@pending";

/** More than a reviewer can work through, and few enough that an agent in a loop cannot flood the inbox. */
export const MAX_PENDING_PER_TASK = 100;

export interface ApprovalRow extends Omit<Approval, "args" | "output"> {
  /** Digest of exactly what may be let through. */
  binding: string;
  /** The agent that asked, where it is not the task's. */
  caller?: string;
  advice?: Advice;
}

export interface HeldRow extends ApprovalRow, Pick<Approval, "args" | "output"> {}

/** What a request would be about. */
export interface Held extends Pick<ApprovalRow, "kind" | "step" | "tool" | "binding" | "caller" | "advice"> {
  payload: unknown;
}

const isOpen = (status: ApprovalStatus): boolean => status === "pending" || status === "approved";

export const hasExpired = ({ expiresAt }: ApprovalRow, now: number): boolean => now >= Date.parse(expiresAt);

export const statusAt = (row: ApprovalRow, now: number): ApprovalStatus =>
  isOpen(row.status) && hasExpired(row, now) ? "expired" : row.status;

export function toApproval(row: HeldRow, now: number): Approval {
  const { binding: _binding, caller: _caller, advice: _advice, args, output, ...shown } = row;
  const status = statusAt(row, now);
  return structuredClone(status === "pending" ? { ...shown, args, output } : { ...shown, status });
}

export const approvalRow = (tenant: Table, id: string): ApprovalRow | undefined =>
  tenant.get(APPROVAL + id) as ApprovalRow | undefined;

const pendingIds = ({ state }: Scene): string[] => (state.task.get(PENDING) as string[] | undefined) ?? [];

/** Moves a request on, and erases what it held. */
export function settle(
  scene: Scene,
  row: ApprovalRow,
  status: ApprovalStatus,
  by?: string,
  note?: string,
): ApprovalRow {
  const { tenant, task } = scene.state;
  const { id, step } = row;
  const settled = by === undefined ? { ...row, status } : { ...row, status, by, note };
  tenant.set(APPROVAL + id, settled);
  if (row.status === "pending") {
    tenant.delete(HELD + id);
    task.set(
      PENDING,
      pendingIds(scene).filter((other) => other !== id),
    );
  }
  if (status !== "approved" && status !== "rejected") task.delete(ASKED + row.binding);
  append(scene, { kind: "approval", id, status, step, by, note });
  return settled;
}

export const expireIfDue = (scene: Scene, row: ApprovalRow): ApprovalRow =>
  statusAt(row, scene.now) === row.status ? row : settle(scene, row, "expired");

export const cancel = (scene: Scene, row: ApprovalRow): ApprovalRow =>
  isOpen(statusAt(row, scene.now)) ? settle(scene, row, "cancelled") : expireIfDue(scene, row);

export function pendingRequests(scene: Scene): ApprovalRow[] {
  const rows = pendingIds(scene).flatMap((id) => approvalRow(scene.state.tenant, id) ?? []);
  return rows.filter((row) => expireIfDue(scene, row).status === "pending");
}

/** The request for exactly this, if one is pending, approved or rejected and its lifetime is not over. */
export function requestFor(scene: Scene, binding: string): ApprovalRow | undefined {
  const id = scene.state.task.get(ASKED + binding) as string | undefined;
  const row = id === undefined ? undefined : approvalRow(scene.state.tenant, id);
  return row && !hasExpired(expireIfDue(scene, row), scene.now) ? row : undefined;
}

let requestsMade = 0;

/** Ids sort by expiry, so that a sweep reads only the requests that are due. */
function newId(expiresAt: number): string {
  const order = (requestsMade++ % 36 ** 2).toString(36).padStart(2, "0");
  return `ap_${sortableTime(expiresAt)}${order}${randomBytes(6).toString("hex")}`;
}

export function ask(scene: Scene, { payload, ...held }: Held, findings: Finding[]): ApprovalRow {
  const { state, tenant, task, now } = scene;
  const expiresAt = now + scene.approvalLifetimeMs;
  const row: ApprovalRow = {
    id: newId(expiresAt),
    tenant,
    task,
    agent: taskOnRecord(state)?.agent,
    ...held,
    status: "pending",
    findings,
    approvers: [...new Set(findings.flatMap(({ approvers }) => approvers ?? []))],
    requestedAt: isoTime(now),
    expiresAt: isoTime(expiresAt),
  };
  const copy: unknown = payload === undefined ? undefined : JSON.parse(stableJson(payload));
  state.tenant.set(APPROVAL + row.id, row);
  state.tenant.set(HELD + row.id, { ...row, [held.kind === "call" ? "args" : "output"]: copy });
  state.task.set(ASKED + held.binding, row.id);
  state.task.set(PENDING, [...pendingIds(scene), row.id]);
  append(scene, { kind: "approval", id: row.id, status: "pending", step: held.step });
  scene.requested = toApproval(row, now);
  return row;
}
