/** Labelled regression cases: events, and the decisions that a policy must give them. */
import { z } from "zod";
import { stops } from "../engine/index.ts";
import { ChainbrakeError } from "../errors.ts";
import { parseEvent } from "../events/schema.ts";
import type { ChainEvent } from "../events/types.ts";
import { nearest } from "../nearest.ts";
import { DECISIONS, type Decision, type Policy } from "../policy/types.ts";
import { analyzeEvents } from "./analyzer.ts";
import { isStep } from "./causal-order.ts";
import { type Chain, type ChainStep, VERDICTS } from "./types.ts";

const expectationSchema = z.strictObject({
  decision: z.enum([...DECISIONS, "pass", "stop"]),
  codes: z.array(z.string()).optional(),
});
const spelledOut = (given: unknown): unknown => (typeof given === "string" ? { decision: given } : given);
const caseSchema = z.strictObject({
  name: z.string().min(1),
  events: z.array(z.unknown()).min(1),
  expect: z.record(z.string(), z.preprocess(spelledOut, expectationSchema)).default({}),
  verdict: z.enum(VERDICTS).optional(),
});
const casesSchema = z.array(caseSchema, "expected a list of cases").min(1, "there is no case");
const KEYS = [...caseSchema.keyof().options, ...expectationSchema.keyof().options];

type Expectation = z.infer<typeof expectationSchema>;
export type Path = readonly PropertyKey[];

export interface Case extends Omit<z.infer<typeof caseSchema>, "events"> {
  events: ChainEvent[];
  /** Where it was written, such as `cases.yaml:12`. */
  place: string;
}

export interface CaseResult {
  chains: Chain[];
  /** Empty if the case passes. */
  faults: string[];
}

function suggestion(word: string, candidates: string[]): string {
  const near = nearest(word, candidates);
  return near === undefined ? "" : `; did you mean "${near}"?`;
}

/** Validates the content of a cases file. `placeOf` names the place of a path within it. */
export function parseCases(value: unknown, placeOf: (path: Path) => string): Case[] {
  const invalid = (path: Path, cause: string): Error =>
    new ChainbrakeError("INVALID_USAGE", `${placeOf(path)}: ${cause}`);
  const parsed = casesSchema.safeParse(value);
  if (!parsed.success) {
    const { issues } = parsed.error;
    const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
    const key = unknown?.keys[0];
    if (unknown && key) throw invalid([...unknown.path, key], `unknown key "${key}"${suggestion(key, KEYS)}`);
    const { path, message } = issues[0] as z.core.$ZodIssue;
    throw invalid(path, path.length > 1 ? `${path.slice(1).join(".")}: ${message}` : message);
  }
  return parsed.data.map((labelled, index) => {
    let task = labelled.name;
    const events = labelled.events.map((raw, position) => {
      try {
        const event = parseEvent(raw, { task });
        if (event.type === "task") task = event.task;
        return event;
      } catch (error) {
        throw error instanceof ChainbrakeError ? invalid([index, "events", position], error.message) : error;
      }
    });
    if (events[0]?.task === labelled.name && events[0].type !== "task")
      events.unshift({ type: "task", task: labelled.name });
    const ids = events.filter(isStep).map(({ id }) => id);
    const known = new Set(ids);
    for (const id of Object.keys(labelled.expect)) {
      if (!known.has(id))
        throw invalid([index, "expect", id], `no call or checkpoint has the id "${id}"${suggestion(id, ids)}`);
    }
    return { ...labelled, events, place: placeOf([index]) };
  });
}

function fits(wanted: Expectation["decision"], decision: Decision): boolean {
  return wanted === decision || wanted === (stops(decision) ? "stop" : "pass");
}

const described = (decision: string, codes: string[]): string =>
  codes.length > 0 ? `${decision} (${codes.join(", ")})` : decision;

function faultOf(step: ChainStep, { decision, codes = [] }: Expectation): string[] {
  if (fits(decision, step.decision) && codes.every((code) => step.codes.includes(code))) return [];
  return [`${step.id}: expected ${described(decision, codes)}, got ${described(step.decision, step.codes)}`];
}

/** Each case starts from nothing. An expectation is for the last step with its id; every other step must pass. */
export function runCase(policy: Policy, { events, expect, verdict, place }: Case): CaseResult {
  const chains = analyzeEvents(policy, events, place);
  const steps = chains.flatMap((chain) => chain.steps);
  const lastWithId = new Map(steps.map((step) => [step.id, step]));
  const expected = new Map(Object.entries(expect).map(([id, expectation]) => [lastWithId.get(id), expectation]));
  const faults = steps.flatMap((step) => faultOf(step, expected.get(step) ?? { decision: "pass" }));
  const last = chains.at(-1)?.verdict;
  if (verdict !== undefined && verdict !== last) faults.push(`verdict: expected ${verdict}, got ${last}`);
  return { chains, faults };
}
