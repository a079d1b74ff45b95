import { ChainbrakeError } from "../errors.ts";
import type { ChainEvent } from "../events/types.ts";
import { DEFAULT_TENANT } from "../guard/guard.ts";
import type { Answer, Backend, Position, SubmitOptions } from "../guard/types.ts";
import { Connection, type RemoteOptions, type RemoteRequest, toJson } from "./connection.ts";

const DECISIONS: readonly unknown[] = ["allow", "warn", "require_approval", "block"];
/** Handles of other agents' tasks. The oldest is dropped, and that task must then be resumed again. */
const MAX_HANDLES = 10_000;

export interface RemoteBackend extends Backend {
  /** The token's tenant. */
  tenant(): Promise<string>;
}

/** A stream or a response would travel as `{}`, and so pass for a read that found nothing. */
function cannotTravel(output: unknown): boolean {
  if (typeof output !== "object" || output === null) return false;
  if (Symbol.asyncIterator in output) return true;
  const isData = [Object.prototype, Map.prototype, null].includes(Object.getPrototypeOf(output));
  return !isData && JSON.stringify(toJson(output)) === "{}";
}

const hasCode = (error: unknown, code: string): boolean => error instanceof ChainbrakeError && error.code === code;

/**
 * A backend that is a running service. The token says who acts, so each `by` and `agent` is set aside. The tenant
 * `default` stands for the token's own, and any other that is not the token's is refused.
 */
export function remoteBackend(options: RemoteOptions): RemoteBackend {
  const connection = new Connection(options);
  /** By task, and by each request for approval that such a task has made. */
  const handles = new Map<string, string>();
  let known: string | undefined;

  async function ownTenant(): Promise<string> {
    known ??= (await connection.send<{ tenant: string }>({ path: "me" })).tenant;
    return known;
  }

  async function send<Result>(tenant: string | undefined, request: RemoteRequest): Promise<Result> {
    if (tenant !== undefined && tenant !== DEFAULT_TENANT && tenant !== (await ownTenant())) {
      throw new ChainbrakeError("FORBIDDEN", `The token is for the tenant ${known}, not ${tenant}.`);
    }
    return connection.send(request);
  }

  function keep(key: string, handle: string): void {
    handles.set(key, handle);
    if (handles.size > MAX_HANDLES) handles.delete(handles.keys().next().value as string);
  }

  async function post(tenant: string, event: ChainEvent, ran?: object): Promise<Answer> {
    const body = "output" in event && cannotTravel(event.output) ? { ...event, output: undefined } : { ...event };
    // As in the local guard, a call does not report its own outcome.
    if (body.type === "call") Object.assign(body, { state: undefined, output: undefined });
    const handle = handles.get(`task ${event.task}`);
    const answer = await send<Answer>(tenant, { path: "events", query: { ran: ran && true }, body, handle });
    if (!DECISIONS.includes(answer.decision)) throw connection.unavailable("it sent no decision");
    if (handle && answer.approval) keep(`approval ${answer.approval.id}`, handle);
    return answer;
  }

  async function submit(tenant: string, event: ChainEvent, { declare, ran }: SubmitOptions = {}): Promise<Answer> {
    if (!declare) return post(tenant, event, ran);
    const first = await post(tenant, event, ran).catch((error) => {
      if (!hasCode(error, "NOT_FOUND")) throw error;
    });
    if (first && !first.codes.includes("UNKNOWN_TASK")) return first;
    await post(tenant, { ...declare, type: "task", task: event.task }).catch((error) => {
      // Another process got there first.
      if (!hasCode(error, "CONFLICT")) throw error;
    });
    return post(tenant, event, ran);
  }

  const aboutApproval = (id: string): RemoteRequest => ({
    path: `approvals/${encodeURIComponent(id)}`,
    handle: handles.get(`approval ${id}`),
  });

  return {
    tenant: ownTenant,
    submit,
    checkPlan: (tenant, task, calls) =>
      send(tenant, { path: "plans", body: { task, calls }, handle: handles.get(`task ${task}`) }),
    async endTask(tenant, task) {
      await send(tenant, { method: "POST", path: `tasks/${encodeURIComponent(task)}/end` });
    },

    approval: (tenant, id) => send(tenant, aboutApproval(id)),
    approvals: ({ tenant, ...query } = {}) => send(tenant, { path: "approvals", query }),
    review: (tenant, id, { by: _, ...body }) => send(tenant, { ...aboutApproval(id), body }),
    cancelApproval: (tenant, id) => send(tenant, { ...aboutApproval(id), method: "DELETE" }),

    outcomes: ({ tenant, ...query } = {}) => send(tenant, { path: "outcomes", query }),
    reconcile: (tenant, { by: _, ...body }) => send(tenant, { path: "outcomes", body }),

    async suspend(tenant, { by: _, ...body }) {
      await send(tenant, { path: "suspensions", body });
    },
    async resume(tenant, { by: _, ...body }) {
      await send(tenant, { path: "suspensions/lift", body });
    },
    suspensions: ({ tenant, ...query } = {}) => send(tenant, { path: "suspensions", query }),

    async makeHandle({ tenant, ...body }) {
      const request = { path: "handles", body, handle: handles.get(`task ${body.task}`) };
      return (await send<{ handle: string }>(tenant, request)).handle;
    },
    async openHandle(tenant, handle) {
      const position = await send<Position>(tenant, { path: "handles/open", body: { handle } });
      keep(`task ${position.task}`, handle);
      return position;
    },
    close: async () => {},
  };
}
