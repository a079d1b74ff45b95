/** Checks what code passes in. Schemas would cost a hook its start-up time, and a call its speed. */
import { ADVISORY_DECISIONS } from "../advisor/types.ts";
import { ChainbrakeError, type ErrorCode } from "../errors.ts";
import { type ChainEvent, EFFECTS, OUTCOMES } from "../events/types.ts";
import { toDecimal } from "../facts/decimal.ts";
import { isFields } from "../facts/fields.ts";
import { nearest } from "../nearest.ts";

const MAX_NAME_CHARACTERS = 1024;
const MAX_NOTE_CHARACTERS = 4000;
/** Node's fetch gives up on its own after this long. */
const MAX_ADVISOR_TIMEOUT_MS = 300_000;

/** Says what is wrong with a value, if anything is. */
type Check = (value: unknown) => string | undefined;

const must =
  (be: string, holds: (value: unknown) => boolean): Check =>
  (value) =>
    holds(value) ? undefined : ` must be ${be}`;

const anything: Check = () => undefined;
const text = must("text", (value) => typeof value === "string");
const textUpTo = (most: number, least: number): Check =>
  must(
    `text of ${least} to ${most} characters`,
    (value) => typeof value === "string" && value.length >= least && value.length <= most,
  );
const name = textUpTo(MAX_NAME_CHARACTERS, 1);
const note = textUpTo(MAX_NOTE_CHARACTERS, 0);
const flag = must("true or false", (value) => typeof value === "boolean");
const whole = must("a whole number", (value) => Number.isSafeInteger(value) && (value as number) >= 0);
const amount = must('an amount such as 50 or "49.99"', (value) => toDecimal(value) !== undefined);
const duration = must(
  "a positive number of milliseconds",
  (value) => typeof value === "number" && value > 0 && value < 1e13,
);
const callback = must("a function", (value) => typeof value === "function");
const oneOf = (...values: readonly string[]): Check =>
  must(`one of ${values.join(", ")}`, (value) => values.includes(value as string));
const each = (items: unknown[], check: Check): string | undefined =>
  items
    .map(check)
    .find((problem) => problem !== undefined)
    ?.replace(/^ must be/, " must hold only");
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) ? each([...value], check) : " must be a list";
const mapOf =
  (check: Check): Check =>
  (value) =>
    isFields(value) ? each(Object.values(value), check) : " must be an object";

/** An unknown key is an error, so that a misspelt bound never passes silently. */
function shape(required: Record<string, Check>, optional: Record<string, Check> = {}): Check {
  const checks = new Map(Object.entries({ ...required, ...optional }));
  const needed = Object.keys(required);
  return (value) => {
    if (!isFields(value)) return " must be an object";
    for (const key in value) {
      const given = value[key];
      if (given === undefined) continue;
      const check = checks.get(key);
      const problem = check ? check(given) : unknownKey(key, [...checks.keys()]);
      if (problem) return `.${key}${problem}`;
    }
    for (const key of needed) if (value[key] === undefined) return `.${key} is missing`;
    return undefined;
  };
}

function unknownKey(key: string, known: string[]): string {
  const meant = nearest(key, known);
  return ` is not a known key; ${meant ? `did you mean "${meant}"?` : `expected one of ${known.join(", ")}`}`;
}

const checker =
  (code: ErrorCode, subject: string, check: Check) =>
  (value: unknown): void => {
    const problem = check(value);
    if (problem) throw new ChainbrakeError(code, subject + problem);
  };

const event = (type: string, required: Record<string, Check>, optional: Record<string, Check>) =>
  checker("INVALID_EVENT", type, shape({ type: anything, task: name, ...required }, { at: anything, ...optional }));

const names = listOf(name);
const args = must("one object", (value) => value === null || isFields(value));
const scope = shape(
  {},
  {
    effects: listOf(oneOf(...EFFECTS)),
    destinations: listOf(text),
    resources: names,
    totals: mapOf(amount),
    stateChanges: whole,
  },
);
const changeable = { remotes: mapOf(text), protected: listOf(text), sealed: listOf(text) };
const situation = shape({}, { cwd: text, worktrees: listOf(text), ...changeable });
const declaration = {
  tenant: name,
  agent: name,
  principal: name,
  prompt: text,
  author: name,
  intent: name,
  scope,
  environment: name,
  workflow: name,
  host: oneOf("hook", "proxy"),
  workspace: shape({ root: text }, { home: text, internal: listOf(text), ...changeable }),
};
const ordered = { run: name, seq: whole, step: name, output: anything };

const EVENTS = new Map(
  Object.entries({
    task: event("task", {}, declaration),
    prompt: event("prompt", { text }, { run: name, author: name }),
    delegate: event("delegate", { run: name }, { parent: name, agent: name, tools: names, by: oneOf("model", "code") }),
    call: event(
      "call",
      { id: name, tool: name, args },
      {
        ...ordered,
        after: names,
        turn: name,
        operation: name,
        once: flag,
        state: anything,
        unlabelled: flag,
        situation,
      },
    ),
    result: event("result", { id: name, state: oneOf(...OUTCOMES) }, { run: name, output: anything }),
    checkpoint: event("checkpoint", { id: name }, ordered),
  }),
);

export function checkEvent(value: ChainEvent): void {
  const check = EVENTS.get(value?.type);
  if (!check)
    throw new ChainbrakeError("INVALID_EVENT", `an event's type must be one of ${[...EVENTS.keys()].join(", ")}`);
  check(value);
}

export const checkTenant: (value: unknown) => void = checker("INVALID_USAGE", "tenant", name);

export const checkSubmitOptions: (value: unknown) => void = checker(
  "INVALID_EVENT",
  "options",
  shape({}, { declare: shape({}, declaration), ran: shape({}, { by: name }) }),
);

export const checkReview: (value: unknown) => void = checker(
  "INVALID_USAGE",
  "review",
  shape(
    { decision: oneOf("approve", "reject"), by: shape({ name }, { groups: names }) },
    { note, clearDestination: flag, clearSite: flag, further: shape({ amount }, { rule: name }) },
  ),
);

export const checkReconciliation: (value: unknown) => void = checker(
  "INVALID_USAGE",
  "outcome",
  shape({ task: name, id: name, state: oneOf("succeeded", "failed") }, { output: anything, by: name }),
);

export const checkOrder: (value: unknown) => void = checker(
  "INVALID_USAGE",
  "suspension",
  shape({ target: oneOf("task", "agent", "tenant"), by: name }, { name, reason: note }),
);

const endpoint = must("an http or https URL with no user, password, query or fragment", (value) => {
  const url = typeof value === "string" ? URL.parse(value) : null;
  return url !== null && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname;
});
const advisor = shape(
  { url: endpoint, model: name },
  {
    apiKey: must("printable ASCII on one line", (value) => typeof value === "string" && /^[ -~]*$/.test(value.trim())),
    timeoutMs: must(
      `a whole number from 1 to ${MAX_ADVISOR_TIMEOUT_MS}`,
      (value) => Number.isInteger(value) && (value as number) >= 1 && (value as number) <= MAX_ADVISOR_TIMEOUT_MS,
    ),
    onConcern: oneOf(...ADVISORY_DECISIONS),
    onFailure: oneOf(...ADVISORY_DECISIONS),
  },
);

export const checkAdvisorOptions: (value: unknown) => void = checker("INVALID_USAGE", "advisor", advisor);

const LIVE_OPTIONS = {
  advisor,
  mode: oneOf("enforce", "monitor"),
  now: callback,
  approvalLifetimeMs: duration,
  overdueAfterMs: duration,
  onDecision: callback,
  onApprovalRequest: callback,
  onIncident: callback,
  onError: callback,
};

export const checkLocalOptions: (value: unknown) => void = checker(
  "INVALID_USAGE",
  "options",
  shape(
    { policy: anything },
    {
      ...LIVE_OPTIONS,
      store: must("a store; await what openStore returns", (value) => isFields(value) && "transact" in value),
      tenant: name,
      watch: flag,
    },
  ),
);
