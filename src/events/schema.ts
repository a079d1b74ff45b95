/** Checks events that come from outside. Unknown keys are errors, so that a misspelt bound never passes silently. */
import * as z from "zod";
import { MAX_NESTING } from "../bounds.ts";
import { ChainbrakeError } from "../errors.ts";
import { isFields } from "../facts/fields.ts";
import { nearest } from "../nearest.ts";
import { CALL_STATES, type ChainEvent, EFFECTS, OUTCOMES } from "./types.ts";

export const EVENT_TYPES = ["task", "prompt", "delegate", "call", "result", "checkpoint"] as const;

function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

function hint(word: unknown, known: readonly string[]): string {
  const meant = typeof word === "string" ? nearest(word, known) : undefined;
  return meant ? `did you mean "${meant}"?` : `expected one of ${known.join(", ")}`;
}

function oneOf<const Values extends readonly [string, ...string[]]>(values: Values) {
  return z.enum(values, { error: ({ input }) => `is not valid; ${hint(input, values)}` });
}

function strict<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `is not a known key; ${hint(issue.keys[0], Object.keys(shape))}`
        : "must be an object",
  });
}

/** Serializers write an unset field as `null`. */
function optional<Schema extends z.ZodType>(schema: Schema) {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

const text = z.string("must be text");
const name = text.min(1, "must not be empty");
const id = z.union([name, z.int().transform(String)], "must be text, or a whole number of at most 15 digits");
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item, "must be a list");
const wholeFrom = (least: number) => z.int("must be a whole number").min(least, `must be at least ${least}`);

const AMOUNT = 'must be an amount of at least 0, such as 50 or "49.99"';
const amount = z.union([z.number().min(0, AMOUNT), z.string().regex(/^\d+(\.\d+)?$/, AMOUNT)], AMOUNT);

// A time without an offset is UTC, so that a trace reads the same on every machine.
const TIME = "must be an ISO 8601 time, such as 2027-01-04T10:00:00Z";
const time = z
  .string(TIME)
  // As Python's str() and strftime's %z write them.
  .transform((value) => value.replace(" ", "T").replace(/([+-]\d\d)(\d\d)$/, "$1:$2"))
  .pipe(z.iso.datetime({ offset: true, local: true, error: TIME }))
  .transform((value) => (/(Z|[+-]\d\d:\d\d)$/.test(value) ? value : `${value}Z`));

// Not z.record, whose copy would lose an argument named __proto__.
const args = z
  .custom<Record<string, unknown> | null>(
    (value) => value === null || isFields(value),
    "must be an object, or null if the arguments were not recorded",
  )
  .meta({ type: ["object", "null"] });

/** Loggers stamp every line; only a call's time is used. */
/** The parts of a workspace that can change during a task. */
const changeable = {
  remotes: optional(z.record(name, name)),
  protected: optional(listOf(name)),
  sealed: optional(listOf(name)),
};
const common = { task: id, at: optional(time) };

export const eventSchema = z.discriminatedUnion(
  "type",
  [
    strict({
      type: z.literal("task"),
      ...common,
      tenant: optional(id),
      agent: optional(id),
      principal: optional(id),
      prompt: optional(text),
      author: optional(id),
      intent: optional(name),
      scope: optional(
        strict({
          effects: optional(listOf(oneOf(EFFECTS))),
          destinations: optional(listOf(id)),
          resources: optional(listOf(name)),
          totals: optional(z.record(z.string(), amount, "must be an object of amounts")),
          stateChanges: optional(wholeFrom(0)),
        }),
      ),
      environment: optional(name),
      workflow: optional(name),
      host: optional(oneOf(["hook", "proxy"])),
      workspace: optional(
        strict({ root: name, home: optional(name), internal: optional(listOf(name)), ...changeable }),
      ),
    }),
    strict({ type: z.literal("prompt"), ...common, run: optional(id), text, author: optional(id) }),
    strict({
      type: z.literal("delegate"),
      ...common,
      run: id,
      parent: optional(id),
      agent: optional(id),
      tools: optional(listOf(name)),
      by: optional(oneOf(["model", "code"])),
    }),
    strict({
      type: z.literal("call"),
      ...common,
      id,
      run: optional(id),
      seq: optional(wholeFrom(1)),
      tool: name,
      args,
      after: optional(listOf(id)),
      turn: optional(id),
      operation: optional(id),
      once: optional(z.boolean("must be true or false")),
      step: optional(id),
      state: optional(oneOf(CALL_STATES)),
      output: z.unknown().optional(),
      unlabelled: optional(z.boolean("must be true or false")),
      situation: optional(strict({ cwd: optional(name), worktrees: optional(listOf(name)), ...changeable })),
    }),
    strict({
      type: z.literal("result"),
      ...common,
      id,
      run: optional(id),
      state: oneOf(OUTCOMES),
      output: z.unknown().optional(),
    }),
    strict({
      type: z.literal("checkpoint"),
      ...common,
      id,
      run: optional(id),
      seq: optional(wholeFrom(1)),
      step: optional(id),
      output: z.unknown().optional(),
    }),
  ],
  { error: ({ input }) => `is not valid; ${hint(isFields(input) ? input.type : undefined, EVENT_TYPES)}` },
);

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1));
}

/** Throws TOO_LARGE if the event's arguments or output nest past the bound. */
export function checkNesting(event: ChainEvent): void {
  const payload = event as { args?: unknown; output?: unknown };
  for (const field of ["args", "output"] as const) {
    if (isDeeper(payload[field], MAX_NESTING)) {
      throw new ChainbrakeError("TOO_LARGE", `"${field}" is nested more than ${MAX_NESTING} levels deep`);
    }
  }
}

function describe(issues: readonly z.core.$ZodIssue[], event: Record<string, unknown>): string {
  // A misspelt key also leaves a field missing; the spelling is the cause.
  const unknownKey = issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknownKey) return `${quote([...unknownKey.path, unknownKey.keys[0]].join("."))} ${unknownKey.message}`;

  const { path, message } = issues[0] as z.core.$ZodIssue;
  const field = quote(path.join("."));
  const given = path.reduce<unknown>((value, key) => (value as Record<PropertyKey, unknown>)?.[key], event);
  if (typeof given === "string") return `${field}: ${quote(given)} ${message}`;
  if (given !== undefined && given !== null) return `${field} ${message}`;
  if (path[0] === "args") return `${field} is missing; write {} for no arguments, or null if they were not recorded`;
  if (path[0] !== "type") return `${field} is missing`;
  const misspelt = nearest("type", Object.keys(event));
  return misspelt && misspelt !== "type"
    ? `${quote(misspelt)} is not a known key; did you mean "type"?`
    : `${field} is missing; ${hint(undefined, EVENT_TYPES)}`;
}

/**
 * Checks one event. `defaults.task` stands in where an event other than `task` leaves its task out.
 * Throws INVALID_EVENT, naming the field and the cause, or TOO_LARGE.
 */
export function parseEvent(value: unknown, defaults?: { task?: string }): ChainEvent {
  if (!isFields(value)) throw new ChainbrakeError("INVALID_EVENT", "an event must be a JSON object");
  const inherits = value.type !== "task" && (value.task === undefined || value.task === null);
  const whole = inherits && defaults?.task !== undefined ? { ...value, task: defaults.task } : value;
  const parsed = eventSchema.safeParse(whole);
  if (!parsed.success) {
    const kind = EVENT_TYPES.find((type) => type === value.type);
    throw new ChainbrakeError("INVALID_EVENT", `${kind ?? "invalid"} event: ${describe(parsed.error.issues, whole)}`);
  }
  checkNesting(parsed.data);
  return parsed.data;
}
