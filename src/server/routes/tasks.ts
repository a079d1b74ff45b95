/** Tasks, their records and evidence, and their calls without an outcome. */
import * as z from "zod";
import { ChainbrakeError } from "../../errors.ts";
import { type Bundle, bundleOf } from "../../evidence/bundle.ts";
import { isDurable } from "../../ledger/durable-store.ts";
import type { Ownership } from "../ownership.ts";
import { ANYONE, HOSTS, PEOPLE, type Route, route } from "../route.ts";
import * as schemas from "../schemas.ts";
import type { Ledger } from "../types.ts";

const DEFAULT_RECORDS_LISTED = 200;

export function taskRoutes({ backend, store }: Ledger, ownership: Ownership): Route[] {
  let exporting: Promise<unknown> = Promise.resolve();

  /** One at a time, as each replays its tenant's chain. */
  function exportInTurn(tenant: string, task: string): Promise<Bundle> {
    if (!isDurable(store)) throw new ChainbrakeError("NOT_FOUND", "A store in memory keeps no evidence.");
    const bundle = exporting.then(() => bundleOf(store.ledger, { tenant, task }));
    exporting = bundle.catch(() => undefined);
    return bundle;
  }

  return [
    route({
      method: "get",
      path: "/v1/tasks",
      summary: "List tasks, newest first",
      roles: PEOPLE,
      query: z.strictObject({ before: z.string().optional(), limit: schemas.limit }),
      answer: z.array(schemas.taskSummary),
      respond: ({ caller, query }) => backend.tasks({ ...query, tenant: caller.tenant }),
    }),
    route({
      method: "post",
      path: "/v1/tasks/:task/end",
      summary: "End a task: no later call runs",
      roles: HOSTS,
      answer: schemas.done,
      async respond(input) {
        await ownership.requireOwner(input, input.id);
        await backend.endTask(input.caller.tenant, input.id);
        return {};
      },
    }),
    route({
      method: "get",
      path: "/v1/tasks/:task/evidence",
      summary: "Export a task as a signed bundle",
      roles: PEOPLE,
      answer: schemas.bundle,
      respond: ({ caller, id }) => exportInTurn(caller.tenant, id),
    }),
    route({
      method: "get",
      path: "/v1/records",
      summary: "Read the audit trail",
      roles: PEOPLE,
      query: z.strictObject({
        task: schemas.name.optional(),
        after: z.coerce.number().int().min(0).optional(),
        descending: schemas.flag,
        limit: schemas.limit,
      }),
      answer: z.array(schemas.record),
      respond: ({ caller, query }) => store.records({ limit: DEFAULT_RECORDS_LISTED, ...query, tenant: caller.tenant }),
    }),
    route({
      method: "get",
      path: "/v1/outcomes",
      summary: "List calls whose outcome is lost or overdue. An agent sees only its own",
      roles: ANYONE,
      query: z.strictObject({ task: schemas.name.optional(), limit: schemas.limit }),
      answer: z.array(schemas.unobservedCall),
      async respond({ caller, query }) {
        const calls = await backend.outcomes({ tenant: caller.tenant, task: query.task });
        const isOwn = await Promise.all(calls.map(({ task }) => ownership.isOwner(caller, task)));
        return calls.filter((_, index) => isOwn[index]).slice(0, query.limit);
      },
    }),
    route({
      method: "post",
      path: "/v1/outcomes",
      summary: "Settle a call whose outcome was not observed",
      roles: ANYONE,
      body: z.strictObject({
        task: schemas.name,
        id: schemas.name,
        state: z.enum(["succeeded", "failed"]),
        output: z.unknown().optional(),
      }),
      answer: schemas.answer,
      async respond({ body, ...visitor }) {
        await ownership.requireOwner(visitor, body.task);
        return backend.reconcile(visitor.caller.tenant, { ...body, by: visitor.caller.name });
      },
    }),
  ];
}
