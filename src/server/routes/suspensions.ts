/** The kill switch. */
import * as z from "zod";
import { PEOPLE, type Route, route } from "../route.ts";
import * as schemas from "../schemas.ts";
import type { Ledger } from "../types.ts";

const order = z.strictObject({
  target: schemas.target,
  name: schemas.name.optional().describe("The task's id or the agent's name."),
  reason: schemas.note.optional(),
});

export function suspensionRoutes({ backend }: Ledger): Route[] {
  const turnSwitch = (action: "suspend" | "resume", path: string, summary: string): Route =>
    route({
      method: "post",
      path,
      summary,
      roles: ["admin"],
      body: order,
      answer: schemas.done,
      async respond({ caller, body }) {
        await backend[action](caller.tenant, { ...body, by: caller.name });
        return {};
      },
    });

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
    turnSwitch("suspend", "/v1/suspensions", "Stop every call of a task, an agent or the tenant"),
    turnSwitch("resume", "/v1/suspensions/lift", "Lift a suspension"),
  ];
}
