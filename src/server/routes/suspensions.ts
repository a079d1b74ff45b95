/** The kill switch. */
import * as z from "zod";
import { PEOPLE, type Route, route } from "../route.ts";
import * as schemas from "../schemas.ts";
import { checkTarget } from "../suspension-target.ts";
import type { Ledger } from "../types.ts";

const order = z.strictObject({
  target: schemas.target,
  name: schemas.name.optional().describe("The task's id or the agent's name."),
  reason: schemas.note.optional(),
});

export function suspensionRoutes(ledger: Ledger): Route[] {
  const { backend } = ledger;
  return [
    route({
      method: "get",
      path: "/v1/suspensions",
      summary: "List what is suspended",
      roles: PEOPLE,
      query: z.strictObject({ limit: schemas.limit }),
      answer: z.array(schemas.suspension),
      respond: ({ caller, query }) => backend.suspensions({ ...query, tenant: caller.tenant }),
    }),
    route({
      method: "post",
      path: "/v1/suspensions",
      summary: "Stop every call of a task, an agent or the tenant",
      roles: ["admin"],
      body: order,
      answer: z.looseObject({ warning: z.string().optional().describe("The name may be misspelt.") }),
      async respond({ caller, body }) {
        const warning = await checkTarget(ledger, caller.tenant, body);
        await backend.suspend(caller.tenant, { ...body, by: caller.name });
        return { warning };
      },
    }),
    route({
      method: "post",
      path: "/v1/suspensions/lift",
      summary: "Lift a suspension",
      roles: ["admin"],
      body: order,
      answer: schemas.done,
      async respond({ caller, body }) {
        await backend.resume(caller.tenant, { ...body, by: caller.name });
        return {};
      },
    }),
  ];
}
