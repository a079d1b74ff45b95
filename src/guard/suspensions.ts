/** The kill switch. Its rows are read at every call, so it holds at once in every process. */
import { taskOnRecord } from "../engine/index.ts";
import { lineOf } from "../engine/runs.ts";
import type { Finding } from "../engine/types.ts";
import { ChainbrakeError } from "../errors.ts";
import { MAIN_RUN } from "../events/types.ts";
import type { Transaction } from "../ledger/types.ts";
import { refusal } from "./answers.ts";
import type { Suspended, SuspensionOrder } from "./backend-types.ts";
import { isoTime, type Scene } from "./scene.ts";

export const SUSPENDED = "@suspended:";
const TENANT_KEY = `${SUSPENDED}tenant:`;

type Target = Pick<Suspended, "target" | "name">;

export const keyOf = ({ target, name }: Target): string =>
  target === "tenant" ? TENANT_KEY : `${SUSPENDED}${target}:${name}`;

function note(
  transaction: Transaction,
  now: number,
  order: Target & SuspensionOrder,
  suspended: boolean,
  task = "",
): void {
  const { target, name, by, reason } = order;
  transaction.append(target === "task" ? name : task, now, { kind: "suspension", target, name, suspended, by, reason });
}

export function suspend(transaction: Transaction, tenant: string, now: number, order: SuspensionOrder): void {
  const { target, by, reason } = order;
  const row: Suspended = { tenant, target, name: nameOf(tenant, order), by, reason, since: isoTime(now) };
  if (transaction.tenant.get(keyOf(row))) return;
  transaction.tenant.set(keyOf(row), row);
  note(transaction, now, row, true);
}

export function resume(transaction: Transaction, tenant: string, now: number, order: SuspensionOrder): void {
  const named = { ...order, name: nameOf(tenant, order) };
  if (!transaction.tenant.get(keyOf(named))) {
    throw new ChainbrakeError("NOT_FOUND", `The ${named.target} ${named.name} is not suspended.`);
  }
  transaction.tenant.delete(keyOf(named));
  note(transaction, now, named, false);
}

function nameOf(tenant: string, { target, name }: SuspensionOrder): string {
  if (target === "tenant" && (name ?? tenant) === tenant) return tenant;
  if (target !== "tenant" && name) return name;
  const cause = target === "tenant" ? `This guard serves the tenant ${tenant}, not ${name}.` : `Name the ${target}.`;
  throw new ChainbrakeError("INVALID_USAGE", cause);
}

/** `caller` is the agent that makes this call, which after a hop need not be the task's. */
export function suspensionOf({ state, task }: Scene, caller?: string, run = MAIN_RUN): Finding | undefined {
  const ofAgent = (name: string | undefined): unknown => name && state.tenant.get(keyOf({ target: "agent", name }));
  const row = (state.tenant.get(TENANT_KEY) ||
    state.tenant.get(keyOf({ target: "task", name: task })) ||
    ofAgent(taskOnRecord(state)?.agent) ||
    ofAgent(caller) ||
    (run !== MAIN_RUN &&
      lineOf(state, run)
        .map(({ agent }) => ofAgent(agent))
        .find(Boolean))) as Suspended | undefined;
  return row ? refusal("SUSPENDED", `The ${row.target} ${row.name} has been suspended since ${row.since}.`) : undefined;
}

/** Applies the `suspend` of each rule that fired. A task without an agent is suspended in its agent's place. */
export function raiseIncidents(scene: Scene, step: string, findings: readonly Finding[]): void {
  const { transaction, tenant, task, now, state } = scene;
  for (const { suspend: asked, rule, message } of findings) {
    if (!asked) continue;
    const agent = asked === "agent" ? taskOnRecord(state)?.agent : undefined;
    const target: Target = agent === undefined ? { target: "task", name: task } : { target: "agent", name: agent };
    if (state.tenant.get(keyOf(target))) continue;
    const incident = { rule, task, step };
    const row: Suspended = { tenant, ...target, by: `rule ${rule}`, reason: message, since: isoTime(now), incident };
    state.tenant.set(keyOf(row), row);
    note(transaction, now, row, true, task);
    scene.incidents = [...(scene.incidents ?? []), row];
  }
}
