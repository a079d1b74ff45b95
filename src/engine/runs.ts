/** The row of each run: its place in the task, its lineage, and its calls that have no result yet. */
import { MAX_DELEGATION_DEPTH, MAX_OPEN_CALLS } from "../bounds.ts";
import { ChainbrakeError } from "../errors.ts";
import { MAIN_RUN } from "../events/types.ts";
import type { DelegateFact } from "../facts/types.ts";
import { CLEAN, incomplete, join, type Lineage } from "./lineage.ts";
import type { Cause, State } from "./types.ts";

/** A call without a result, which lends its declared labels meanwhile. */
export interface Lender {
  id: string;
  turn?: string;
  lends: Lineage;
}

export interface Run {
  name: string;
  parent?: string;
  depth: number;
  /** Set where its delegation names one of the policy's agents. */
  agent?: string;
  /** A tool must be in every list: delegating to a run again can only narrow it. */
  tools?: readonly (readonly string[])[];
  /** A model wrote its instructions. Kept out of `lineage`, which climbs to the parent. */
  instructed?: Cause;
  lineage: Lineage;
  open: readonly Lender[];
  /** The highest `seq` so far. */
  seq: number;
}

const stored = (state: State, name: string): Run | undefined => state.task.get(`run:${name}`) as Run | undefined;

export function saveRun(state: State, run: Run): void {
  state.task.set(`run:${run.name}`, run);
}

export const mainRun = (lineage: Lineage): Run => ({ name: MAIN_RUN, depth: 0, lineage, open: [], seq: 0 });

/** A run that was never declared is taken for a sub-agent of the main run, with evidence missing. */
export function runOf(state: State, name: string): Run {
  const run = stored(state, name);
  if (run) return run;
  if (name === MAIN_RUN) return mainRun(incomplete("task", "the task was never declared"));
  const child = childOf(runOf(state, MAIN_RUN), name, "model");
  return { ...child, lineage: join(child.lineage, incomplete(`delegate:${name}`, `run ${name} was never delegated`)) };
}

/** The run, then each ancestor up to the main run. */
export function lineOf(state: State, name: string): Run[] {
  const line = [runOf(state, name)];
  for (let parent = line[0]?.parent; parent !== undefined; parent = line.at(-1)?.parent)
    line.push(runOf(state, parent));
  return line;
}

/** The run's lineage with what its open calls lend, apart from those proposed in `turn`. */
export function seenBy(run: Run, turn?: string, self?: string): Lineage {
  let lineage = run.lineage;
  for (const lender of run.open) {
    if (lender.id !== self && (turn === undefined || lender.turn !== turn)) lineage = join(lineage, lender.lends);
  }
  return lineage;
}

function childOf(parent: Run, name: string, by: DelegateFact["by"]): Run {
  const instructed: Cause | undefined =
    by === "model" ? { step: `delegate:${name}`, fact: "untrusted", evidence: "observed" } : parent.instructed;
  return { name, parent: parent.name, depth: parent.depth + 1, instructed, lineage: seenBy(parent), open: [], seq: 0 };
}

export function checkDelegation(state: State, { run, parent, agent }: DelegateFact): void {
  if (run === MAIN_RUN || run === parent) {
    throw new ChainbrakeError("INVALID_EVENT", `a sub-agent needs a run of its own, not "${run}"`);
  }
  const known = agent === undefined ? undefined : stored(state, run);
  if (known && known.agent !== agent) {
    throw new ChainbrakeError("INVALID_EVENT", `run "${run}" is under way, so it cannot become the agent "${agent}"`);
  }
  if (runOf(state, parent).depth >= MAX_DELEGATION_DEPTH) {
    throw new ChainbrakeError("TOO_LARGE", `delegation is over ${MAX_DELEGATION_DEPTH} levels deep`);
  }
}

export function delegate(state: State, fact: DelegateFact): void {
  const parent = runOf(state, fact.parent);
  const child = childOf(parent, fact.run, fact.by);
  const known = stored(state, fact.run);
  const lists = known?.tools ?? [];
  const isNew = fact.tools && !lists.some((list) => JSON.stringify(list) === JSON.stringify(fact.tools));
  if (!stored(state, parent.name)) saveRun(state, parent);
  saveRun(state, {
    ...(known ?? (fact.agent === undefined ? child : { ...child, agent: fact.agent })),
    tools: isNew && fact.tools ? [...lists, fact.tools] : known?.tools,
    instructed: known?.instructed ?? child.instructed,
    lineage: join(known?.lineage ?? CLEAN, child.lineage),
  });
}

export interface Learned {
  seen?: Lineage;
  /** The call that no longer lends, and the one that now does. */
  closed?: string;
  opened?: Lender;
}

/** Applies what a run learned to it and to its ancestors, who take on the labels of what their children read. */
export function learn(state: State, name: string, { seen = CLEAN, closed, opened }: Learned): void {
  for (const run of lineOf(state, name)) {
    let lineage = join(run.lineage, seen);
    let open = run.open.some(({ id }) => id === closed) ? run.open.filter(({ id }) => id !== closed) : run.open;
    if (opened && join(lineage, opened.lends) !== lineage) {
      // Turns are named within a run, so another run's may share the name.
      open = [...open, run.name === name ? opened : { id: opened.id, lends: opened.lends }];
    }
    if (open.length > MAX_OPEN_CALLS) {
      lineage = join(lineage, open[0]?.lends ?? CLEAN);
      open = open.slice(1);
    }
    if (lineage !== run.lineage || open !== run.open) saveRun(state, { ...run, lineage, open });
  }
}
