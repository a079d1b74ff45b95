/** Answers the paths that rules read, with the call under judgement counted in. */
import { HIDDEN_ID } from "../facts/call.ts";
import { add } from "../facts/decimal.ts";
import type { CallFact } from "../facts/types.ts";
import type { FactPath, FactSource } from "../policy/types.ts";
import { bandKey, type Charges, callsKey, sumKey } from "./charges.ts";
import type { StepContext } from "./context.ts";
import { type Declared, idsOf, larger, maximumOf, toolFactsOf } from "./run-facts.ts";
import { isHeld, totalOf } from "./tallies.ts";
import type { Payload } from "./types.ts";

export interface RuleContext extends StepContext {
  /** The call that `context.action` describes. */
  action?: Declared & Partial<CallFact>;
  /** The call that is not yet in the totals. */
  call?: CallFact;
  charges?: Charges;
}

function total({ state, charges }: RuleContext, key: string): number {
  let sum = totalOf(state, { key });
  for (const hold of charges ? [charges.counts, charges.sums] : []) {
    const charge = hold.charges.find((candidate) => candidate.key === key);
    if (charge && !isHeld(state, hold, charge)) sum = add(sum, charge.amount);
  }
  return Number(sum);
}

function readField(context: RuleContext, { key, name, field, text }: FactPath & { kind: "field" }): unknown {
  const own = context.call?.factKey === key ? context.call : undefined;
  if (name === "numericSums") return total(context, sumKey(key, field));
  if (name === "numericMaximums") {
    const known = maximumOf(context.state, key, field);
    const amount = own?.amounts?.[field];
    const maximum = amount === undefined ? known : larger(known, amount);
    return maximum === undefined ? undefined : Number(maximum);
  }
  const { values, capped } = idsOf(context.state, name, key, field);
  if (capped) throw new Error(`${text} has more values than are kept`);
  const added = name === "argValues" ? own?.ids?.[field]?.filter((id) => !values.includes(id)) : undefined;
  return added?.length ? [...values, ...new Set(added)] : values;
}

function readOrder({ state, call }: RuleContext, { key, other }: FactPath & { kind: "order" }): boolean {
  const first = toolFactsOf(state, key)?.first;
  const last = call?.factKey === other ? Infinity : toolFactsOf(state, other)?.last;
  return first !== undefined && last !== undefined && first < last;
}

function readAction({ action }: RuleContext, { name }: FactPath & { kind: "action" }): unknown {
  if (name === "tool" || name === "effect") return action?.[name];
  const destinations = action?.unrecorded ? undefined : action?.destinations;
  // With several destinations, a rule about "the" destination must not pass on the first alone.
  if (name === "destination") return destinations?.length === 1 ? destinations[0]?.shown : undefined;
  if (name === "destinations") return destinations?.map(({ shown }) => shown);
  if (name === "external")
    return destinations && (action?.unlabelled || destinations.some(({ internal }) => !internal));
  return (
    destinations && [
      ...new Set(
        destinations.flatMap(({ classes = [], internal }) => [...classes, internal ? "internal" : "external"]),
      ),
    ]
  );
}

/** A declared amount is in the facts. So is a declared id, where it is kept in clear and is the whole argument. */
export function declaredArgument({ action }: RuleContext, path: FactPath & { kind: "payload" }): unknown {
  if (path.name !== "args" || !(action?.amounts || action?.ids)) return undefined;
  const name = path.keys.join(".");
  const amount = action?.amounts && Object.hasOwn(action.amounts, name) ? action.amounts[name] : undefined;
  if (amount !== undefined) return Number(amount);
  const [id] = (action?.scalarIds?.includes(name) && action.ids?.[name]) || [];
  return typeof id === "string" && id.startsWith(HIDDEN_ID) ? undefined : id;
}

function descend(root: unknown, keys: readonly string[]): unknown {
  let value = root;
  for (const key of keys) {
    if (value === null || value === undefined || !Object.hasOwn(Object(value), key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return value;
}

export class RuleFacts implements FactSource {
  /** Set whenever a payload is read, for the caller to clear. */
  readPayload = false;
  readonly #context: RuleContext;
  readonly #payload: Payload;
  /** Values by slot, from the facts and from the payload. */
  readonly #known: unknown[] = [];
  readonly #carried: unknown[] = [];

  constructor(context: RuleContext, payload: Payload) {
    this.#context = context;
    this.#payload = payload;
  }

  read(path: FactPath): unknown {
    const known = this.#known[path.slot];
    if (known !== undefined) return known;
    const carried = this.#carried[path.slot];
    if (carried !== undefined) {
      this.readPayload = true;
      return carried;
    }
    const value = this.#fromFacts(path);
    if (value !== undefined || path.kind !== "payload") {
      this.#known[path.slot] = value;
      return value;
    }
    this.readPayload = true;
    if ("recorded" in this.#payload) throw new Error("the payload was not kept");
    this.#carried[path.slot] = descend(this.#payload[path.name], path.keys);
    return this.#carried[path.slot];
  }

  #fromFacts(path: FactPath): unknown {
    const context = this.#context;
    switch (path.kind) {
      case "action":
        return readAction(context, path);
      case "payload":
        return declaredArgument(context, path);
      case "task":
        return context.task?.[path.name];
      case "label":
        return context.lineage[path.label] !== undefined;
      case "count":
        return path.name === "calls"
          ? total(context, callsKey(path.key))
          : (toolFactsOf(context.state, path.key)?.succeeded ?? 0);
      case "field":
        return readField(context, path);
      case "order":
        return readOrder(context, path);
      case "band":
        return total(context, bandKey(path.key, path.field, path.bound, path.name));
    }
  }
}
