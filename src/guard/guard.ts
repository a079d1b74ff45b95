import { randomUUID } from "node:crypto";
import { MAIN_RUN } from "../events/types.ts";
import { GuardedTask } from "./task.ts";
import type { Backend, Guard } from "./types.ts";
import { waitFor } from "./waiting.ts";

export const DEFAULT_TENANT = "default";

/** The library's API over any backend. `createGuard` is this over a store. */
export function guardOver<B extends Backend>(backend: B, tenant: string = DEFAULT_TENANT): Guard<B> {
  return {
    backend,
    tenant,
    forTenant: (other) => guardOver(backend, other),
    async startTask({ id = randomUUID(), ...declaration } = {}) {
      await backend.submit(tenant, { ...declaration, type: "task", task: id });
      return new GuardedTask(backend, tenant, id, MAIN_RUN);
    },
    task: (id, run = MAIN_RUN) => new GuardedTask(backend, tenant, id, run),
    async resumeTask(handle) {
      const position = await backend.openHandle(tenant, handle);
      return new GuardedTask(backend, position.tenant, position.task, position.run);
    },
    submit: (event, options) => backend.submit(tenant, event, options),
    approvals: {
      list: (query) => backend.approvals({ ...query, tenant }),
      get: (id) => backend.approval(tenant, id),
      approve: (id, review) => backend.review(tenant, id, { ...review, decision: "approve" }),
      reject: (id, review) => backend.review(tenant, id, { ...review, decision: "reject" }),
      cancel: (id) => backend.cancelApproval(tenant, id),
      wait: (id, options) => waitFor(backend, tenant, id, options?.signal),
    },
    outcomes: (query) => backend.outcomes({ ...query, tenant }),
    suspend: (order) => backend.suspend(tenant, order),
    resume: (order) => backend.resume(tenant, order),
    suspensions: () => backend.suspensions({ tenant }),
    close: () => backend.close(),
  };
}
