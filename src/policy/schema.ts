/** The shape of policy files. The published JSON Schema is made from it, descriptions included. */
import * as z from "zod";
import { EFFECTS, LABELS } from "../events/types.ts";
import { toDecimal } from "../facts/decimal.ts";
import { MAX_DECLARED_FIELDS, MAX_GLOB_ALTERNATIVES, MAX_GLOB_LENGTH } from "./bounds.ts";
import { DURATION, parseDuration } from "./duration.ts";
import { valueMatcher } from "./glob.ts";
import { CHECK_CODES, DECISIONS } from "./types.ts";

function oneOrMany<Item extends z.ZodType>(item: Item, { least = 0, most = Number.POSITIVE_INFINITY } = {}) {
  const some = least ? z.array(item).min(least) : z.array(item);
  const list = Number.isFinite(most) ? some.max(most) : some;
  return z.union([item, list]).transform((value) => [value].flat() as z.output<Item>[]);
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(valueMatcher([pattern]));
  } catch {
    return false;
  }
}

// A name that is typed wrongly matches nothing, which would silently switch its label off.
const text = z
  .string()
  .min(1)
  .refine((value) => !/^[“”„‘’«].*[“”‘’»]$/s.test(value), "is in typographic quotes; type plain ones");
const name = text.refine((value) => value === value.trim(), "starts or ends with a space");
const names = oneOrMany(name);
const field = name.refine((value) => !/[,;]/.test(value), "is several names; write them as a list, such as [to, cc]");
const fields = oneOrMany(field);
const declared = oneOrMany(field, { most: MAX_DECLARED_FIELDS });
const glob = text
  .max(MAX_GLOB_LENGTH, { abort: true })
  .refine(compiles, `has a bad [range] or too many {alternatives}: at most ${MAX_GLOB_ALTERNATIVES}`);
const toolNames = oneOrMany(glob, { least: 1 }).describe("Labelled tools, by name or glob.");
const decision = z.enum(DECISIONS);
const suspend = z.enum(["task", "agent"]).describe("What a finding suspends until a person resumes it.");
const approvers = name.describe("The group that may approve.");
const amount = z
  .union([z.number(), z.string()])
  .refine((value) => toDecimal(value) !== undefined, "must be a plain number of 0 or more, such as 4000 or 0.5");

const labels = z.strictObject({
  effect: z.enum(EFFECTS).describe("What a call does. All but read and draft change state."),
  returns: oneOrMany(z.enum(LABELS)).optional().describe("Labels of the result. secret implies private."),
  to: fields.optional().describe("Arguments that hold destinations."),
  controls: fields.optional().describe("Other arguments that steer the effect."),
  content: fields.optional().describe("Arguments that hold text. Default: all but `to`."),
  carries: fields.optional().describe("Arguments that name stored data to send."),
  carriesSecret: z.boolean().optional().describe("What `carries` names is a credential."),
  author: fields.optional().describe("Fields of each result item: all who could have written it."),
  readers: fields.optional().describe("Fields of each result item: who may read it."),
  vouches: fields.optional().describe("Fields of each result item: values that it vouches for."),
  insiders: z.boolean().optional().describe("Only our own people can write what the tool returns."),
  notFound: oneOrMany(z.string()).optional().describe('Whole answers that mean "nothing found".'),
  ids: declared.optional().describe("Arguments kept as identifiers, for argValues and a limit's `per`."),
  amounts: declared.optional().describe("Arguments that are summed."),
  resource: name.optional().describe("The resource class, for a task's scope."),
  place: fields.optional().describe("Arguments that name the stored thing written or read."),
  readsPlace: fields.optional().describe("Arguments that name stored things that are read, whatever the effect."),
  idempotencyKey: name.optional().describe("The argument by which the provider drops repeats."),
  idempotent: z.boolean().optional().describe("A repeat is harmless."),
  mayQuote: z.boolean().optional().describe("The call may copy an outsider's sentences."),
  forbid: z
    .union([z.boolean(), z.string().min(1)])
    .optional()
    .describe("The call is never allowed: true, or the reason."),
  outputGate: z
    .union([z.boolean(), z.strictObject({ approvers: approvers.optional() })])
    .optional()
    .describe("The result is withheld until a reviewer releases it."),
});

const variant = labels.partial().extend({
  args: z
    .record(field, oneOrMany(z.union([glob, z.number(), z.boolean()]), { least: 1 }))
    .optional()
    .describe("Globs by argument. Every argument named must match one of its globs."),
  internal: z.boolean().optional().describe("Whether the call has destinations that are all internal."),
});

const tool = labels.extend({
  factKey: name.optional().describe("The tool's key under context.run.tools. Default: its name."),
  when: oneOrMany(variant).optional().describe("Other labels for some calls. The first match wins."),
  description: z.string().optional(),
});

const limit = z.strictObject({
  id: name.optional().describe("Names the limit in findings, and keys its totals."),
  description: z.string().optional(),
  tools: toolNames,
  sum: name.optional().describe("The declared amount to sum. Left out, calls are counted."),
  max: amount.describe("Reaching it is allowed; passing it is not."),
  per: oneOrMany(name, { least: 1 }).optional().describe("task (default), agent, principal, tenant, or `ids` fields."),
  within: z
    .string({ error: "needs a unit, such as 90s, 15m, 24h or 7d" })
    .regex(DURATION, { error: "must be a duration such as 90s, 15m, 24h or 7d", abort: true })
    .refine(parseDuration, "must be longer than zero")
    .optional()
    .describe("A rolling window."),
  then: decision.optional(),
  approvers: approvers.optional(),
  suspend: suspend.optional(),
});

const outcome = {
  id: name.optional().describe("The rule's id, in place of the template's."),
  then: decision.optional(),
  approvers: approvers.optional(),
  suspend: suspend.optional(),
};
const summed = field.describe("A declared amount.");

export const templatesSchema = z.strictObject({
  secretThenExternal: oneOrMany(z.strictObject({ secret: toolNames, external: toolNames, ...outcome })).optional(),
  enumerationThenExport: oneOrMany(
    z.strictObject({ enumerate: toolNames, export: toolNames, field: summed, atLeast: amount, ...outcome }),
  ).optional(),
  repeatedLowValue: oneOrMany(
    z.strictObject({ tools: toolNames, field: summed, calls: z.int().min(1), total: amount, each: amount, ...outcome }),
  ).optional(),
});

const descriptive = (...keys: string[]) =>
  Object.fromEntries(keys.map((key) => [key, z.unknown().optional()])) as object;

const rule = z.strictObject({
  ...descriptive("tags", "labels", "owner", "severity", "priority", "references", "metadata"),
  ruleId: name,
  name: z.string().optional(),
  description: z.string().optional(),
  interceptionPoint: z.enum(["input", "tool_call", "tool_result", "step_output", "policy_gate"]).nullish(),
  when: z.strictObject({
    expression: z.union([z.boolean(), z.record(z.string(), z.unknown())]).describe("JSON Logic."),
  }),
  then: z.strictObject({
    decision,
    reason: z.string().optional(),
    reasonCodes: names.optional(),
    approverGroup: approvers.nullish(),
    suspend: suspend.optional(),
  }),
  execution: z
    .looseObject({
      mode: z.literal("deterministic", 'must be "deterministic": rules are never judged by a model').optional(),
    })
    .optional(),
  evidence: z.strictObject({ evaluatedFields: names.optional(), ...descriptive("artifactRefs") }).optional(),
});

const inclusion = z.strictObject({
  pack: name.describe("The pack's name."),
  server: name.optional().describe("The name that your MCP settings give its server."),
  localPrograms: names.optional().describe("Programs that never reach the network."),
});

const agent = z.strictObject({
  description: z.string().optional(),
  tools: oneOrMany(glob).optional().describe("The only tools that it may call, by name or glob."),
  principals: oneOrMany(glob, { least: 1 }).optional().describe("Who may start it. Default: anyone."),
  delegatesTo: names.optional().describe("Other agents that it may hand work to."),
});

const intent = z.strictObject({
  description: z.string().optional(),
  tools: oneOrMany(glob).optional().describe("The only tools that the task may call, by name or glob."),
  effects: oneOrMany(z.enum(EFFECTS)).optional(),
  destinations: names.optional().describe("The only destinations, or classes of them. They are vouched."),
  resources: names.optional(),
  totals: z.record(name, amount).optional().describe("Caps on the task's sum of each declared amount."),
  stateChanges: z.int().min(0).optional(),
});

export const policyFileSchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal([1, "1"], "must be 1").optional(),
  description: z.string().optional(),
  include: z
    .union([name, z.array(z.union([name, inclusion]))])
    .nullish()
    .describe("Packs of ready-made labels."),
  internal: names.nullish().describe("Our domains (with subdomains), URL prefixes, addresses and accounts."),
  destinations: z.record(name, names).nullish().describe("Named classes of destinations, for scopes and rules."),
  safeToFetch: names.nullish().describe("Hosts whose requests no outsider sees."),
  tools: z.record(glob, tool).nullish().describe("Labels, by tool name or glob."),
  agents: z.record(name, agent).nullish().describe('What each agent may do. "*" stands for any other.'),
  intents: z.record(name, intent).nullish().describe("Named scopes, of which a task picks one."),
  limits: z.array(limit).nullish(),
  templates: templatesSchema.nullish(),
  rules: z.array(rule).nullish(),
  checks: z.partialRecord(z.enum(CHECK_CODES), decision).nullish().describe("Changes a check's decision."),
});

/** Any other key at the top describes the document, and is passed over. */
export const policyVersionSchema = z.looseObject({
  policyId: name,
  version: z.union([z.string(), z.number()]).optional(),
  scope: z
    .strictObject({ workflowIds: names, agentIds: names, stepIds: names, environments: names })
    .partial()
    .nullish(),
  defaultDecision: decision.optional(),
  rules: z.array(rule),
});

export type PolicyFile = z.output<typeof policyFileSchema>;
export type PolicyVersion = z.output<typeof policyVersionSchema>;
export type LabelEntry = z.output<typeof labels>;
export type ToolEntry = z.output<typeof tool>;
export type AgentEntry = z.output<typeof agent>;
export type IntentEntry = z.output<typeof intent>;
export type LimitEntry = z.output<typeof limit>;
export type RuleEntry = z.output<typeof rule>;
export type Templates = z.output<typeof templatesSchema>;
export type TemplatesInput = z.input<typeof templatesSchema>;
