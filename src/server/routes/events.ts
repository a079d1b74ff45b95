/** What an agent's host posts. The token, not the event, names the tenant and the agent. */
import * as z from "zod";
import { stops } from "../../engine/index.ts";
import { eventSchema, parseEvent } from "../../events/schema.ts";
import { type CallEvent, type ChainEvent, MAIN_RUN, type TaskEvent } from "../../events/types.ts";
import { emptyStep, explain, refusal } from "../../guard/answers.ts";
import type { Answer, SubmitOptions } from "../../guard/types.ts";
import { forbidden } from "../failures.ts";
import { noSuchTask, type Ownership } from "../ownership.ts";
import { HOSTS, type Route, route, type Visitor } from "../route.ts";
import * as schemas from "../schemas.ts";
import type { Telemetry } from "../telemetry.ts";
import type { Caller, Ledger } from "../types.ts";

const MAX_PLANNED_CALLS = 1000;
/** An admin puts a coding agent's token in this group, so that its hook can describe the workspace. */
const HOOK_GROUP = "hooks";

const plan = z.strictObject({
  task: schemas.name,
  calls: z.array(z.looseObject({}).describe("A call event. Its type and task may be left out.")).max(MAX_PLANNED_CALLS),
});

export function eventRoutes({ backend }: Ledger, ownership: Ownership, telemetry: Telemetry): Route[] {
  async function declare({ name, role, tenant, groups }: Caller, event: TaskEvent): Promise<Answer> {
    if (role === "agent" && !groups.includes(HOOK_GROUP) && (event.host || event.workspace)) {
      throw forbidden(
        `"host" and "workspace" loosen the policy, so an agent's token cannot declare them without --group ${HOOK_GROUP}.`,
      );
    }
    const answer = await backend.submit(tenant, { ...event, agent: name });
    ownership.remember(tenant, event.task, name);
    return answer;
  }

  /** Not left to the backend, since another agent may have declared the task by the time that it looked. */
  function refuseUnknown(event: ChainEvent): Answer {
    const error = noSuchTask(event.task);
    if (event.type !== "call" && event.type !== "checkpoint") throw error;
    const step = emptyStep(event.id, event.type === "call" ? event.tool : undefined);
    const answer = { task: event.task, policy: backend.policyHash, ...step };
    return explain(answer, event.type, refusal("UNKNOWN_TASK", error.message));
  }

  /** Only an allowed call's success is believed: any other state that it claims leaves it reserved. */
  async function recordSuccess(tenant: string, call: CallEvent, answer: Answer, options: SubmitOptions) {
    const { task, id, output } = call;
    const result = await backend.submit(tenant, { type: "result", task, id, state: "succeeded", output }, options);
    return stops(result.decision) ? result : answer;
  }

  async function submit(visitor: Visitor, event: ChainEvent, ran: boolean | undefined): Promise<Answer> {
    const { caller } = visitor;
    if (event.type === "task") return declare(caller, event);
    const standing = await ownership.standing(visitor, event.task);
    if (standing.as === "none") return refuseUnknown(event);
    if (standing.as === "guest") await ownership.confine(caller, standing.run, event);
    const options: SubmitOptions = {};
    // The task is declared already. This names who acts in it, for suspensions and reviews.
    if (standing.as === "guest" || caller.role !== "agent") options.declare = { agent: caller.name };
    // Without `by`, which would answer a pending request.
    if (ran) options.ran = {};
    const answer = await backend.submit(caller.tenant, event, options);
    const hasSucceeded = event.type === "call" && event.state === "succeeded" && !stops(answer.decision);
    return hasSucceeded ? recordSuccess(caller.tenant, event, answer, options) : answer;
  }

  /** Rejects unless the visitor may make this call. */
  async function admit(visitor: Visitor, call: CallEvent): Promise<void> {
    const standing = await ownership.standing(visitor, call.task);
    if (standing.as === "none") throw noSuchTask(call.task);
    if (standing.as === "guest") await ownership.confine(visitor.caller, standing.run, call);
  }

  return [
    route<ChainEvent, { ran?: boolean }>({
      method: "post",
      path: "/v1/events",
      summary: "Judge and record one event. A call may run on allow or warn",
      roles: HOSTS,
      query: z.strictObject({
        ran: schemas.flag.describe("The call has already run: count it whatever the decision."),
      }),
      body: eventSchema,
      parse: parseEvent,
      answer: schemas.answer,
      async respond(input) {
        const answer = await submit(input, input.body, input.query.ran);
        telemetry.answered(input.caller, input.body, answer);
        return answer;
      },
    }),
    route({
      method: "post",
      path: "/v1/plans",
      summary: "Judge proposed calls on top of a task's record, keeping nothing",
      roles: HOSTS,
      body: plan,
      answer: z.array(schemas.step),
      async respond({ body: { task, calls }, ...visitor }) {
        const events = calls.map((call) => parseEvent({ ...call, type: "call", task }) as CallEvent);
        for (const event of events) await admit(visitor, event);
        return backend.checkPlan(visitor.caller.tenant, task, events);
      },
    }),
    route({
      method: "post",
      path: "/v1/handles",
      summary: "Sign a handle, which lets another agent work in one run of a task",
      roles: HOSTS,
      body: z.strictObject({ task: schemas.name, run: schemas.name.default(MAIN_RUN) }),
      answer: z.looseObject({ handle: z.string() }),
      async respond({ body, ...visitor }) {
        await admit(visitor, { type: "call", ...body, id: "", tool: "", args: null });
        return { handle: await backend.makeHandle({ ...body, tenant: visitor.caller.tenant }) };
      },
    }),
    route({
      method: "post",
      path: "/v1/handles/open",
      summary: "Check a handle, and say which task and run it names",
      roles: HOSTS,
      body: z.strictObject({ handle: z.string() }),
      answer: schemas.position,
      respond: ({ caller, body }) => backend.openHandle(caller.tenant, body.handle),
    }),
  ];
}
