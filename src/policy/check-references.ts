/** Faults that a schema cannot see: one part of a policy naming what no other part defines. */
import { parseAddress } from "../facts/addresses.ts";
import { nearest } from "../nearest.ts";
import type { Catalogue, NamedEntry } from "./catalogue.ts";
import { type LimitDocument, OWNERS } from "./document.ts";
import { isGlob } from "./glob.ts";
import { hint, type Place, type Placed, unknown } from "./place.ts";
import type { ToolEntry } from "./schema.ts";

export function checkDestination({ value, place }: Placed<string>): void {
  const entry = value.replace(/^(?:\*?\.|@(?=.*\.))/, "");
  const shown = JSON.stringify(value);
  if (entry.includes("*"))
    place.fault(`${shown} cannot hold "*": a domain covers its subdomains, and a URL what is below it`);
  else if (/[,;]/.test(entry)) place.fault(`${shown} is several destinations; write them as a list`);
  else if (!entry.trim() || parseAddress(entry).kind === "unparsed") {
    place.fault(`${shown} is not a domain, URL prefix, address or account`);
  }
}

export function checkTool({ value: tool, place }: Placed<ToolEntry>): void {
  for (const [index, { args = {}, internal, to = tool.to }] of (tool.when ?? []).entries()) {
    const at = place.at("when", index);
    if (internal === undefined && Object.keys(args).length === 0) at.fault('a "when" entry needs "args" or "internal"');
    if (internal !== undefined && !to?.length) at.fault('"internal" tests destinations, but the tool has no "to"');
  }
}

export function selectTools(catalogue: Catalogue, patterns: readonly string[], place: Place): NamedEntry[] {
  return patterns.flatMap((pattern, index) => {
    const entries = catalogue.select(pattern);
    if (entries.length > 0) return entries;
    place
      .at(index)
      .fault(isGlob(pattern) ? `"${pattern}" matches no labelled tool` : unknownTool(pattern, catalogue.names));
    return [];
  });
}

export function unknownTool(name: string, known: readonly string[]): string {
  return nearest(name, known) ? unknown("tool", name, known) : `unknown tool "${name}"; label it under "tools"`;
}

export const undeclared = (tool: string, list: "ids" | "amounts", field: string, declared: readonly string[]): string =>
  `"${field}" is not among the ${list} of "${tool}"${hint(field, declared)}`;

/** A `when` entry that dropped the field would let its calls go uncounted. */
export function checkDeclared([name, tool]: NamedEntry, list: "ids" | "amounts", field: string, place: Place): void {
  const declared = tool[list] ?? [];
  if (!declared.includes(field)) {
    place.fault(undeclared(name, list, field, list === "ids" ? [...declared, ...OWNERS] : declared));
  } else if (tool.when?.some((variant) => variant[list]?.includes(field) === false)) {
    place.fault(`a "when" entry of "${name}" leaves "${field}" out of its ${list}`);
  }
}

export function checkLimit({ value: limit, place }: Placed<LimitDocument>, catalogue: Catalogue): void {
  for (const tool of selectTools(catalogue, limit.tools, place.at("tools"))) {
    if (limit.sum) checkDeclared(tool, "amounts", limit.sum, place.at("sum"));
    for (const [index, per] of limit.per.entries()) {
      if (!OWNERS.includes(per)) checkDeclared(tool, "ids", per, place.at("per", index));
    }
  }
}
