/** Gives a task the scope of the intent that it picks. Both bind, so neither can widen the other. */
import { ChainbrakeError } from "../errors.ts";
import type { Scope } from "../events/types.ts";
import { compare, toDecimal } from "../facts/decimal.ts";
import type { TaskFact } from "../facts/types.ts";
import { unknown } from "../policy/place.ts";
import type { Policy } from "../policy/types.ts";

const narrower = <Part>(left: Part | undefined, right: Part | undefined, both: (left: Part, right: Part) => Part) =>
  left === undefined || right === undefined ? (left ?? right) : both(left, right);

const common = <Item>(left: Item[], right: Item[]): Item[] => left.filter((item) => right.includes(item));

function lowerTotals(left: NonNullable<Scope["totals"]>, right: typeof left): typeof left {
  const isLower = ([field, max]: [string, number | string]): boolean =>
    !Object.hasOwn(left, field) || compare(toDecimal(max) ?? "0", toDecimal(left[field]) ?? "0") < 0;
  return { ...left, ...Object.fromEntries(Object.entries(right).filter(isLower)) };
}

export function withIntent({ intents }: Policy, task: TaskFact): TaskFact {
  if (task.intent === undefined) return task;
  const intended = intents.get(task.intent)?.scope;
  if (!intended) throw new ChainbrakeError("INVALID_EVENT", unknown("intent", task.intent, [...intents.keys()]));
  const own = task.scope ?? {};
  const scope: Scope = {
    effects: narrower(intended.effects, own.effects, common),
    resources: narrower(intended.resources, own.resources, common),
    destinations: own.destinations ?? intended.destinations,
    totals: narrower(intended.totals, own.totals, lowerTotals),
    stateChanges: narrower(intended.stateChanges, own.stateChanges, Math.min),
  };
  return { ...task, scope, intentDestinations: own.destinations && intended.destinations };
}
