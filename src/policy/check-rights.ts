/** Faults in `agents` and `intents`. A misspelt cap would never bind, and a misspelt right would stop good work. */
import { nearest } from "../nearest.ts";
import type { Catalogue } from "./catalogue.ts";
import { checkDestination, selectTools } from "./check-references.ts";
import { type Placed, unknown } from "./place.ts";
import type { AgentEntry, IntentEntry } from "./schema.ts";

export function checkAgent({ value, place }: Placed<AgentEntry>, catalogue: Catalogue, agents: string[]): void {
  selectTools(catalogue, value.tools ?? [], place.at("tools"));
  for (const [index, other] of (value.delegatesTo ?? []).entries()) {
    if (!agents.includes(other)) place.at("delegatesTo", index).fault(unknown("agent", other, agents));
  }
}

export function checkIntent({ value, place }: Placed<IntentEntry>, catalogue: Catalogue, classes: string[]): void {
  selectTools(catalogue, value.tools ?? [], place.at("tools"));
  const [amounts, resources] = [catalogue.declared("amounts"), catalogue.declared("resource")];
  for (const field of Object.keys(value.totals ?? {})) {
    if (!amounts.includes(field)) place.at("totals", field).fault(unknown("amount", field, amounts));
  }
  for (const [index, resource] of (value.resources ?? []).entries()) {
    if (!resources.includes(resource)) place.at("resources", index).fault(unknown("resource", resource, resources));
  }
  const named = [...classes, "internal"];
  for (const [index, entry] of (value.destinations ?? []).entries()) {
    const at = place.at("destinations", index);
    if (named.includes(entry)) continue;
    if (!/[.@/]/.test(entry) && nearest(entry, named)) at.fault(unknown("destination class", entry, named));
    else checkDestination({ value: entry, place: at });
  }
}
