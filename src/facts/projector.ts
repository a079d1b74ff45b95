import type { Policy } from "../policy/types.ts";
import type { Address } from "./addresses.ts";
import { destinationMatcher } from "./destinations.ts";
import type { Digester, TaskFact, Value } from "./types.ts";

/** What turning a payload into facts depends on. */
export interface Projector {
  policy: Policy;
  digester: Digester;
  task: Omit<TaskFact, "type" | "task"> | undefined;
}

export function isInternal({ policy, task }: Projector, address: Address): boolean {
  const ofTask = task?.workspace?.internal;
  return destinationMatcher(policy.internal)(address) || (ofTask !== undefined && destinationMatcher(ofTask)(address));
}

/** The names of the policy's `destinations` classes that hold the address. */
export function classesOf({ policy }: Projector, address: Address): string[] {
  const classes: string[] = [];
  for (const name in policy.destinations) {
    if (destinationMatcher(policy.destinations[name] ?? [])(address)) classes.push(name);
  }
  return classes;
}

function isListed(projector: Projector, address: Address, entries: readonly string[]): boolean {
  if (entries.includes("internal") && isInternal(projector, address)) return true;
  if (classesOf(projector, address).some((name) => entries.includes(name))) return true;
  const isClassName =
    address.canonical === "internal" || Object.hasOwn(projector.policy.destinations, address.canonical);
  return !isClassName && destinationMatcher(entries)(address);
}

function isInScope(projector: Projector, address: Address): boolean {
  const { scope, intentDestinations } = projector.task ?? {};
  if (!scope?.destinations || !isListed(projector, address, scope.destinations)) return false;
  return !intentDestinations || isListed(projector, address, intentDestinations);
}

export const keyOf = ({ digester }: Projector, address: Address): string => digester.digest(address.canonical);

export function toValue(projector: Projector, address: Address): Value {
  const value: Value = { key: keyOf(projector, address) };
  if (isInternal(projector, address)) value.internal = true;
  if (isInScope(projector, address)) value.inScope = true;
  return value;
}
