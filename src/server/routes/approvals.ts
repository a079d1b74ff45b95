import * as z from "zod";
import { ChainbrakeError } from "../../errors.ts";
import type { Approval } from "../../guard/types.ts";
import type { Ownership } from "../ownership.ts";
import { ANYONE, PEOPLE, type Route, route, type Visitor } from "../route.ts";
import * as schemas from "../schemas.ts";
import type { Caller, Ledger } from "../types.ts";

const review = z.strictObject({
  decision: z.enum(["approve", "reject"]),
  note: schemas.note.optional(),
  clearDestination: z.boolean().optional(),
  clearSite: z.boolean().optional(),
  further: z.strictObject({ amount: z.union([z.number(), z.string()]), rule: schemas.name.optional() }).optional(),
});

/** What a request holds is for admins, and for the reviewers who may answer it. */
function shownTo({ role, groups }: Caller, approval: Approval): Approval {
  const isTheirs = role === "reviewer" && approval.approvers.every((group) => groups.includes(group));
  return role === "admin" || isTheirs ? approval : { ...approval, args: undefined, output: undefined };
}

export function approvalRoutes({ backend }: Ledger, ownership: Ownership): Route[] {
  async function find({ caller, handle }: Visitor, id: string): Promise<Approval> {
    const approval = await backend.approval(caller.tenant, id);
    if (caller.role !== "agent" || approval.agent === caller.name) return approval;
    if (handle === undefined) throw new ChainbrakeError("NOT_FOUND", `There is no approval request ${id}.`);
    await ownership.standing({ caller, handle }, approval.task);
    return approval;
  }

  return [
    route({
      method: "get",
      path: "/v1/approvals",
      summary: "List requests for approval, newest first. An agent sees only its own",
      roles: ANYONE,
      query: z.strictObject({
        status: z.enum([...schemas.approvalStatus.options, "all"]).optional(),
        task: schemas.name.optional(),
        limit: schemas.limit,
      }),
      answer: z.array(schemas.approval),
      async respond({ caller, query }) {
        const found = await backend.approvals({ ...query, tenant: caller.tenant });
        const own = found.filter(({ agent }) => caller.role !== "agent" || agent === caller.name);
        return own.map((approval) => shownTo(caller, approval));
      },
    }),
    route({
      method: "get",
      path: "/v1/approvals/:id",
      summary: "Read one request",
      roles: ANYONE,
      answer: schemas.approval,
      respond: async (input) => shownTo(input.caller, await find(input, input.id)),
    }),
    route({
      method: "post",
      path: "/v1/approvals/:id",
      summary: "Approve or reject a pending request",
      roles: PEOPLE,
      body: review,
      answer: schemas.approval,
      respond: ({ caller: { tenant, name, groups }, id, body }) =>
        backend.review(tenant, id, { ...body, by: { name, groups } }),
    }),
    route({
      method: "delete",
      path: "/v1/approvals/:id",
      summary: "Withdraw a request that is pending, or approved and unused",
      roles: ANYONE,
      answer: schemas.approval,
      async respond(input) {
        await find(input, input.id);
        return backend.cancelApproval(input.caller.tenant, input.id);
      },
    }),
  ];
}
