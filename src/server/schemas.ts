/** The shapes of requests and answers. Answers may gain fields, so theirs are open. */
import * as z from "zod";
import { EFFECTS } from "../events/types.ts";
import { STATUSES } from "./failures.ts";
import { ROLES } from "./types.ts";

const MAX_LISTED = 1000;

export const name = z.string().min(1).max(1024);
export const note = z.string().max(4000);
export const flag = z.stringbool().optional();
export const limit = z.coerce.number().int().min(1).max(MAX_LISTED).optional();
export const approvalStatus = z.enum(["pending", "approved", "rejected", "expired", "used", "cancelled"]);
export const target = z.enum(["task", "agent", "tenant"]);

const text = z.string();
const texts = z.array(text);
const time = z.iso.datetime();
const decision = z.enum(["allow", "warn", "require_approval", "block"]);

export const done = z.looseObject({});

export const failure = z
  .looseObject({ error: z.looseObject({ code: z.enum(Object.keys(STATUSES)), message: text }) })
  .meta({ id: "Failure" });

export const caller = z.looseObject({ name: text, role: z.enum(ROLES), tenant: text, groups: texts });

const finding = z
  .looseObject({
    code: text,
    rule: text,
    decision,
    message: text,
    remedy: text,
    causes: z.array(z.looseObject({ step: text })),
  })
  .meta({ id: "Finding" });

export const step = z
  .looseObject({ id: text, tool: text.optional(), decision, codes: texts, findings: z.array(finding) })
  .meta({ id: "Step" });

export const approval = z
  .looseObject({
    id: text,
    task: text,
    agent: text.optional(),
    kind: z.enum(["call", "result", "checkpoint"]),
    step: text,
    tool: text.optional(),
    status: approvalStatus,
    findings: z.array(finding),
    approvers: texts,
    requestedAt: time,
    expiresAt: time,
    by: text.optional(),
    note: text.optional(),
    args: z.unknown().optional().describe("While pending, and only for those who may answer it."),
    output: z.unknown().optional(),
  })
  .meta({ id: "Approval" });

export const answer = step
  .extend({
    task: text,
    policy: text.describe("The hash of the policy in force."),
    effect: z.enum(EFFECTS).optional(),
    message: text.optional().describe("On a stop: why, in words fit to show a model."),
    approval: approval.pick({ id: true, status: true, approvers: true, expiresAt: true }).optional(),
    monitored: decision.optional().describe("What the decision would have been outside monitor mode."),
    gated: z.literal(true).optional().describe("The call's result may be withheld, so show no part of it early."),
    repeat: z.literal(true).optional().describe("The event was already on record. Do not run the tool again."),
  })
  .meta({ id: "Answer" });

export const taskSummary = z.looseObject({
  task: text,
  agent: text.optional(),
  startedAt: time,
  ended: z.literal(true).optional(),
  calls: z.int(),
  stopped: z.int(),
  worst: decision,
  codes: texts,
  cursor: text.describe("Pass as `before` for the next page."),
});

export const record = z.looseObject({ seq: z.int(), task: text, at: z.number(), entry: z.looseObject({ kind: text }) });

export const bundle = z.looseObject({ format: text, task: text, records: z.array(record), signature: text });

export const position = z.looseObject({ tenant: text, task: text, run: text });

export const unobservedCall = z.looseObject({
  task: text,
  id: text,
  tool: text,
  authorizedAt: time,
  reason: z.enum(["lost", "overdue"]),
});

export const suspension = z.looseObject({ target, name: text, by: text, reason: text.optional(), since: time });
