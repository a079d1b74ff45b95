/** The backend over a store. It loads no schema or YAML library, so that a hook starts fast. */
import { judge } from "../engine/index.ts";
import type { Step } from "../engine/types.ts";
import { withFindings } from "../engine/with-findings.ts";
import type { CallEvent, ChainEvent } from "../events/types.ts";
import { plain } from "../facts/fields.ts";
import { Overlay } from "../ledger/overlay.ts";
import type { Store } from "../ledger/types.ts";
import type { PolicyDocument } from "../policy/index.ts";
import { answerOf } from "./answers.ts";
import type { Answer, LiveOptions, LocalBackend, Suspended, UnobservedCall } from "./backend-types.ts";
import { makeHandle, openHandle } from "./handles.ts";
import { Inbox } from "./inbox.ts";
import { Projection } from "./projection.ts";
import { findOriginal, type Repeat } from "./repeats.ts";
import { outcomeIsFinal } from "./results.ts";
import { isoTime, type Scene } from "./scene.ts";
import { Session } from "./session.ts";
import {
  checkEvent,
  checkLocalOptions,
  checkOrder,
  checkReconciliation,
  checkSubmitOptions,
  checkTenant,
} from "./shapes.ts";
import { endTask, haltOf, refuseCall, requireTask, type Submission, submitEvent } from "./submit.ts";
import { resume, SUSPENDED, suspend } from "./suspensions.ts";
import {
  declaredOf,
  OPEN,
  type OpenRow,
  openPrefix,
  SUMMARY,
  type SummaryRow,
  summaryOf,
  toSummary,
} from "./task-rows.ts";

const DEFAULT_OVERDUE_AFTER_MS = 15 * 60_000;
const DEFAULT_TASKS_LISTED = 50;

export interface LocalBackendOptions extends LiveOptions {
  store: Store;
  policy: PolicyDocument;
}

/** A stream or a response shows none of its content in fields, and must not pass for a read that found nothing. */
function isOpaque(output: unknown): boolean {
  if (typeof output !== "object" || output === null) return typeof output === "function";
  const prototype = Object.getPrototypeOf(output);
  if (Symbol.asyncIterator in output) return true;
  if (prototype === Object.prototype || prototype === null || Array.isArray(output)) return false;
  return plain(output) === output && Object.keys(output).length === 0;
}

/** The guard, not the caller, says which tenant a task is in, when a call is made and whether it runs. */
function liveEvent(tenant: string, event: ChainEvent): ChainEvent {
  checkTenant(tenant);
  checkEvent(event);
  if (event.type === "call") return { ...event, state: "authorized", at: undefined, output: undefined };
  if (event.type === "result" && isOpaque(event.output)) return { ...event, output: undefined };
  if (event.type !== "task") return { ...event };
  const { at: _, ...task } = event as typeof event & { at?: unknown };
  return structuredClone({ ...task, tenant });
}

function judgePlan(scene: Scene, calls: readonly CallEvent[]): Step[] {
  requireTask(scene);
  const halt = haltOf(scene);
  const state = { ...scene.state, task: new Overlay(scene.state.task), tenant: new Overlay(scene.state.tenant) };
  return calls.map((call) => {
    const proposed: CallEvent = { ...call, state: "proposed", at: isoTime(scene.now), output: undefined };
    const step = judge(state, scene.digester, proposed).step as Step;
    return halt ? withFindings(step, [halt, ...step.findings]) : step;
  });
}

export function localBackend(options: LocalBackendOptions): LocalBackend {
  checkLocalOptions(options);
  const { store, overdueAfterMs = DEFAULT_OVERDUE_AFTER_MS } = options;
  const session = new Session(store, options.policy, options);
  const inbox = new Inbox(session);

  async function answerRepeat(tenant: string, { event, ran }: Submission, repeat: Repeat): Promise<Answer> {
    const original = await findOriginal(store, tenant, event.task, repeat);
    // Answering again for a call that used an approval could run it twice on one yes.
    const isSame = event.type === "call" ? ran || !original?.approved : original?.outcome === repeat.outcome;
    if (original && isSame) return { ...answerOf(event.task, original), repeat: true };
    if (event.type !== "call") throw outcomeIsFinal(repeat.id);
    return session.run(tenant, event.task, (scene) => refuseCall(scene, event));
  }

  async function submit(tenant: string, given: ChainEvent, more?: Partial<Submission>): Promise<Answer> {
    const event = liveEvent(tenant, given);
    let submission: Submission = { event, projection: new Projection(event), mayAsk: !!options.advisor, ...more };
    let found = await session.run(tenant, event.task, (scene) => submitEvent(scene, submission));
    while ("asks" in found) {
      const advice = await session.advise(tenant, event.task, found);
      // Judged afresh, since the chain and the policy may have changed while the model thought.
      submission = { event, projection: new Projection(event), advice, ...more };
      found = await session.run(tenant, event.task, (scene) => submitEvent(scene, submission));
    }
    const answer = "repeats" in found ? await answerRepeat(tenant, submission, found) : found;
    inbox.tend(tenant, answer.approval !== undefined);
    const isDecision = event.type === "call" || event.type === "checkpoint" || answer.findings.length > 0;
    if (options.onDecision && isDecision && !answer.repeat) session.tell(options.onDecision, { ...answer }, tenant);
    return answer;
  }

  return {
    get policyHash() {
      return session.policyHash;
    },
    setPolicy: (document) => session.setPolicy(document),
    async submit(tenant, event, submitOptions) {
      if (submitOptions) checkSubmitOptions(submitOptions);
      return await submit(tenant, event, submitOptions);
    },
    async checkPlan(tenant, task, calls) {
      for (const call of calls) checkEvent({ ...call, type: "call" });
      return session.run(tenant, task, (scene) => judgePlan(scene, calls));
    },
    endTask: (tenant, task) => session.run(tenant, task, (scene) => endTask(scene, "by its host")),

    async tasks({ tenant, before, limit = DEFAULT_TASKS_LISTED }) {
      const after = before === undefined ? undefined : SUMMARY + before;
      const rows = await store.rows({ tenant, prefix: SUMMARY, after, descending: true, limit });
      return rows.map(({ key, row }) => toSummary(tenant, key.slice(SUMMARY.length), row as SummaryRow));
    },
    task: (tenant, task) =>
      session.run(tenant, task, (scene) => {
        const declared = declaredOf(scene);
        return declared && toSummary(tenant, declared.cursor, summaryOf(scene, declared));
      }),

    approval: (tenant, id) => inbox.get(tenant, id),
    approvals: (query) => inbox.list(query),
    review: (tenant, id, review) => inbox.review(tenant, id, review),
    cancelApproval: (tenant, id) => inbox.cancel(tenant, id),
    sweep: async () => void (await inbox.sweep()),

    async outcomes({ tenant, task, limit } = {}) {
      const rows = await store.rows({ tenant, prefix: task === undefined ? OPEN : openPrefix(task) });
      const due = session.now() - overdueAfterMs;
      return rows
        .map(({ tenant, row }) => ({ tenant, ...(row as OpenRow) }))
        .filter((open) => (open.lost || open.at <= due) && (task ?? open.task) === open.task)
        .sort((a, b) => a.at - b.at)
        .slice(0, limit)
        .map(({ at, lost, ...call }): UnobservedCall => {
          return { ...call, authorizedAt: isoTime(at), reason: lost ? "lost" : "overdue" };
        });
    },
    async reconcile(tenant, outcome) {
      checkReconciliation(outcome);
      const { by, ...result } = outcome;
      return submit(tenant, { type: "result", ...result }, { reconciled: { by } });
    },

    async suspend(tenant, order) {
      checkOrder(order);
      await store.transact(tenant, (transaction) => suspend(transaction, tenant, session.now(), order));
    },
    async resume(tenant, order) {
      checkOrder(order);
      await store.transact(tenant, (transaction) => resume(transaction, tenant, session.now(), order));
    },
    async suspensions({ tenant, limit } = {}) {
      const rows = await store.rows({ tenant, prefix: SUSPENDED, limit });
      return rows.map(({ row }) => structuredClone(row as Suspended));
    },

    async makeHandle(position) {
      await session.run(position.tenant, position.task, requireTask);
      return makeHandle(store.digester, position);
    },
    openHandle: async (tenant, handle) => openHandle(store.digester, tenant, handle),
    async close() {
      await inbox.close();
      await store.close();
    },
  };
}
