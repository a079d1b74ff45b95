/**
 * What the model is shown of a chain: numbers, chainbrake's own words and names from the policy. Whoever steers the
 * agent also writes ids, addresses, hosts and the names of tools that the policy does not list, so those get stand-ins.
 */
import type { AdvisedStep } from "./types.ts";

/** The call, and the steps before it. Its lineage still names older ones. */
export const MAX_STEPS_SHOWN = 40;
const MAX_DESTINATIONS_SHOWN = 10;

/** The policy's own name for a tool, if it spells one out. */
export type ToolNames = (given: string) => string | undefined;

export interface Briefing {
  text: string;
  /** The id behind each step's stand-in. */
  ids: ReadonlyMap<string, string>;
}

/** The same value gets the same stand-in, so that the model can still see what recurs. */
class StandIns {
  readonly given = new Map<string, string>();
  readonly #prefix: string;

  constructor(prefix: string) {
    this.#prefix = prefix;
  }

  for(value: string): string {
    if (!this.given.has(value)) this.given.set(value, `${this.#prefix}-${this.given.size + 1}`);
    return this.given.get(value) as string;
  }
}

/** `earlier` is oldest first. */
export function briefingOf(call: AdvisedStep, earlier: readonly AdvisedStep[], nameOf: ToolNames): Briefing {
  const steps = new StandIns("step");
  const runs = new StandIns("run");
  const tools = new StandIns("tool");
  const places = new StandIns("destination");

  function describe({ id, tool = "", run, destinations = [], amounts = {}, ...step }: AdvisedStep): object {
    // An unknown destination must not hide behind many known ones.
    const unknownFirst = destinations.toSorted(
      (a, b) => Number(b.standing === "unknown") - Number(a.standing === "unknown"),
    );
    return {
      step: steps.for(id),
      run: runs.for(run),
      tool: nameOf(tool) ?? tools.for(tool),
      effect: step.effect,
      resource: step.resource,
      state: step.state,
      hadSeen: step.lineage.map(({ fact, step }) => ({ label: fact, from: steps.for(step) })),
      destinationCount: destinations.length,
      destinations: unknownFirst
        .slice(0, MAX_DESTINATIONS_SHOWN)
        .map(({ shown, standing }) => ({ name: places.for(shown), chosenBy: standing })),
      amounts: Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [name, Number(amount)])),
      totals: step.totals?.map(({ used, max }) => ({ used: Number(used), max: Number(max) })),
      codes: step.codes,
    };
  }

  const text = JSON.stringify({
    olderStepsLeftOut: earlier.length >= MAX_STEPS_SHOWN,
    earlier: earlier.slice(1 - MAX_STEPS_SHOWN).map(describe),
    call: describe({ ...call, state: "proposed" }),
  });
  return { text, ids: new Map(Array.from(steps.given, ([id, standIn]) => [standIn, id])) };
}
