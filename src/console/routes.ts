import { Hono } from "hono";
import { z } from "zod";
import { ChainbrakeError } from "../errors.ts";
import { DECISIONS, type PolicyDocument } from "../policy/index.ts";
import { chainText } from "../reach/chain-text.ts";
import { reach } from "../reach/index.ts";
import type { Capability } from "../reach/types.ts";
import type { Authenticated, Ledger } from "../server/types.ts";
import { IMPORTED } from "./imported.ts";
import { caseOf } from "./regression-case.ts";
import { searchTasks, searchTrail } from "./search.ts";
import { readTask, saveTriage } from "./task-record.ts";
import { RANGES, trendsOf } from "./trends.ts";
import { type CapabilityView, type Overview, type ReachView, type SavedCase, TRIAGE_CAUSES } from "./types.ts";

export { consoleFiles } from "./files.ts";

const ANYONE = { id: "anyone", kind: "principal", name: "(anyone)" } as const;

const name = z.string().min(1);
const searchSchema = z.object({
  text: z.string().max(1000).optional(),
  decision: z.enum(DECISIONS).optional(),
  before: name.optional(),
});
const trailSchema = searchSchema.extend({
  kind: name.optional(),
  before: z
    .string()
    .regex(/^\d{1,15}$/)
    .optional(),
});
const taskSchema = z.object({ task: name });
const triageSchema = taskSchema.extend({ step: name, cause: z.enum(TRIAGE_CAUSES) });
const rangeSchema = z.object({ range: z.enum(Object.keys(RANGES) as (keyof typeof RANGES)[]) });

function checked<Shape>(schema: z.ZodType<Shape>, value: unknown): Shape {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new ChainbrakeError("INVALID_USAGE", z.prettifyError(parsed.error));
  return parsed.data;
}

async function storedPolicy({ store }: Ledger, hash: string): Promise<PolicyDocument> {
  const text = await store.policy(hash);
  if (text === undefined) throw new ChainbrakeError("NOT_FOUND", `The ledger lacks policy ${hash}.`);
  return JSON.parse(text);
}

function viewOf(capability: Capability): CapabilityView {
  const called = new Set(capability.chain.flatMap((event) => (event.type === "call" ? event.tool : [])));
  return { ...capability, chain: chainText(capability), called: [...called] };
}

async function reachOf(ledger: Ledger, tenant: string): Promise<ReachView> {
  const hash = ledger.backend.policyHash;
  // The guard stores a policy on its first transaction under it.
  await ledger.backend.task(tenant, "");
  const policy = await storedPolicy(ledger, hash);
  const { nodes, edges, capabilities } = reach(policy);
  // Beside agents that name their principals, one with no line would seem closed, when it is open to all.
  const open = Object.entries(policy.agents ?? {}).filter(([, { principals }]) => !principals);
  if (open.length > 0) nodes.push(ANYONE);
  for (const [agent] of open) edges.push({ from: ANYONE.id, to: `agent:${agent}`, kind: "starts" });
  return { nodes, edges, capabilities: capabilities.map(viewOf) };
}

async function overviewOf({ backend, store }: Ledger, tenant: string): Promise<Overview> {
  const [pending, unobserved, suspended, imported] = await Promise.all([
    backend.approvals({ tenant }),
    backend.outcomes({ tenant }),
    backend.suspensions({ tenant }),
    store.rows({ tenant, prefix: IMPORTED, limit: 1 }),
  ]);
  const [newest] = await store.records({ tenant, descending: true, limit: 1 });
  return {
    head: newest?.seq ?? 0,
    pending: pending.length,
    unobserved: unobserved.length,
    suspended: suspended.length,
    isImported: imported.length > 0,
  };
}

async function triage(ledger: Ledger, tenant: string, by: string, body: unknown): Promise<SavedCase> {
  const { task, step: key, cause } = checked(triageSchema, body);
  const record = await readTask(ledger, tenant, task);
  const step = record.view.steps.find((other) => other.key === key);
  const entry = record.records.find(({ seq }) => seq === step?.seq)?.entry;
  if (!step || entry?.kind !== "event" || (entry.fact.type !== "call" && entry.fact.type !== "checkpoint")) {
    throw new ChainbrakeError("NOT_FOUND", `The policy judged no call or checkpoint ${key} in task ${task}.`);
  }
  const saved = caseOf(record, step, cause, await storedPolicy(ledger, entry.policy));
  await saveTriage(ledger, tenant, task, { step: key, cause, by, at: Date.now() });
  return saved;
}

/** The console's own views, mounted at `/v1/console` for reviewers and admins. */
export function consoleApi(ledger: Ledger): Hono<Authenticated> {
  // Working it out holds up the agents' calls, so it is done once for a policy.
  let reached: { hash: string; view: ReachView } | undefined;
  return new Hono<Authenticated>()
    .use((c, next) => {
      c.header("Cache-Control", "no-store");
      return next();
    })
    .get("/overview", async (c) => c.json(await overviewOf(ledger, c.var.caller.tenant)))
    .get("/tasks", async (c) =>
      c.json(await searchTasks(ledger, c.var.caller.tenant, checked(searchSchema, c.req.query()))),
    )
    .get("/trail", async (c) =>
      c.json(await searchTrail(ledger, c.var.caller.tenant, checked(trailSchema, c.req.query()))),
    )
    .get("/chain", async (c) => {
      const { task } = checked(taskSchema, c.req.query());
      return c.json((await readTask(ledger, c.var.caller.tenant, task)).view);
    })
    .get("/trends", async (c) => {
      const { range } = checked(rangeSchema, c.req.query());
      return c.json(await trendsOf(ledger, c.var.caller.tenant, range));
    })
    .get("/reach", async (c) => {
      const hash = ledger.backend.policyHash;
      if (reached?.hash !== hash) reached = { hash, view: await reachOf(ledger, c.var.caller.tenant) };
      return c.json(reached.view);
    })
    .post("/triage", async (c) => {
      const { tenant, name } = c.var.caller;
      return c.json(await triage(ledger, tenant, name, await c.req.json().catch(() => undefined)));
    });
}
