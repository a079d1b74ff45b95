/** The guard's own rows about a task: its declaration, its summary, and its calls that have no outcome yet. */
import { stops, strictest } from "../engine/index.ts";
import type { Step } from "../engine/types.ts";
import type { TaskEvent } from "../events/types.ts";
import type { Decision } from "../policy/types.ts";
import type { TaskSummary } from "./backend-types.ts";
import { isoTime, type Scene, sortableTime } from "./scene.ts";

export const SUMMARY = "@task:";
export const OPEN = "@open:";
export const DECLARED = "@task";

export interface Declared {
  /** Digest of the task event. */
  digest: string;
  /** The key of its summary, after the prefix. */
  cursor: string;
  ended?: "by its host" | "by a checkpoint";
}

export interface SummaryRow {
  task: string;
  agent?: string;
  principal?: string;
  at: number;
  ended?: true;
  calls: number;
  stopped: number;
  worst: Decision;
  codes: string[];
  /** Counts the task's open rows. */
  open: number;
}

export interface OpenRow {
  task: string;
  id: string;
  tool: string;
  at: number;
  lost?: true;
}

const BLANK: SummaryRow = { task: "", at: 0, calls: 0, stopped: 0, worst: "allow", codes: [], open: 0 };

export const declaredOf = ({ state }: Scene): Declared | undefined => state.task.get(DECLARED) as Declared | undefined;

export const summaryOf = ({ state }: Scene, { cursor }: Declared): SummaryRow =>
  (state.tenant.get(SUMMARY + cursor) as SummaryRow | undefined) ?? BLANK;

export function toSummary(tenant: string, cursor: string, { at, open: _, ...row }: SummaryRow): TaskSummary {
  return { tenant, ...row, startedAt: isoTime(at), cursor };
}

export function noteDeclared({ state, now }: Scene, { task, agent, principal }: TaskEvent, digest: string): void {
  const declared: Declared = { digest, cursor: `${sortableTime(now)}:${task}` };
  const summary: SummaryRow = { ...BLANK, task, agent, principal, at: now };
  state.task.set(DECLARED, declared);
  state.tenant.set(SUMMARY + declared.cursor, summary);
}

export function noteEnded(scene: Scene, declared: Declared, ended: Declared["ended"]): void {
  scene.state.task.set(DECLARED, { ...declared, ended });
  scene.state.tenant.set(SUMMARY + declared.cursor, { ...summaryOf(scene, declared), ended: true });
}

/** `decision` is the final one, and `step` the engine's. */
export function noteStep(scene: Scene, step: Step, decision: Decision, isCall: boolean): void {
  const declared = declaredOf(scene) as Declared;
  const summary = { ...summaryOf(scene, declared) };
  if (isCall) summary.calls++;
  if (stops(decision)) summary.stopped++;
  if (step.codes.length > 0) {
    summary.worst = strictest([summary.worst, step.decision]);
    summary.codes = [...new Set([...summary.codes, ...step.codes])];
  }
  scene.state.tenant.set(SUMMARY + declared.cursor, summary);
}

/** Quoted, so that no task's prefix is the start of another's. */
export const openPrefix = (task: string): string => OPEN + JSON.stringify(task);

function countOpen(scene: Scene, change: number): void {
  const declared = declaredOf(scene) as Declared;
  const summary = summaryOf(scene, declared);
  scene.state.tenant.set(SUMMARY + declared.cursor, { ...summary, open: summary.open + change });
  releaseIfDone(scene);
}

/** A task is kept while one of its calls may still need reconciling. */
export function releaseIfDone(scene: Scene): void {
  const declared = declaredOf(scene) as Declared;
  if (declared.ended === "by its host" && summaryOf(scene, declared).open === 0) scene.canRelease = true;
}

/** For a call that has no open row yet. */
export function noteOpen(scene: Scene, id: string, tool: string, lost?: true): void {
  const { state, task, now } = scene;
  state.tenant.set(openPrefix(task) + id, { task, id, tool, at: now, lost } satisfies OpenRow);
  countOpen(scene, 1);
}

export function noteLost(scene: Scene, id: string, tool: string): void {
  const key = openPrefix(scene.task) + id;
  const open = scene.state.tenant.get(key) as OpenRow | undefined;
  if (open) scene.state.tenant.set(key, { ...open, lost: true });
  else noteOpen(scene, id, tool, true);
}

export function noteSettled(scene: Scene, id: string): void {
  const key = openPrefix(scene.task) + id;
  if (!scene.state.tenant.get(key)) return;
  scene.state.tenant.delete(key);
  countOpen(scene, -1);
}
