/** Which tools each agent has, and which it reaches through the agents that it may delegate to. */

import { Catalogue } from "../policy/catalogue.ts";
import type { PolicyDocument } from "../policy/document.ts";
import { isGlob, nameMatcher } from "../policy/glob.ts";
import { memoise } from "../policy/memoise.ts";

export interface Holder {
  agent?: string;
  principals: readonly string[];
  delegatesTo: readonly string[];
  tools: readonly string[];
}

/** For each tool in reach, the agents that a task goes through to call it. None: the agent has it itself. */
export type Routes = Map<string, readonly string[]>;

export function holdersOf(document: PolicyDocument): Holder[] {
  const catalogue = Catalogue.of(document);
  const { names } = catalogue;
  if (!document.agents) return [{ principals: [], delegatesTo: [], tools: names }];
  // A right such as `crm_*` also takes in the tools that a wider glob labels, and then stands for them.
  const expand = memoise((pattern) => [
    ...(isGlob(pattern) ? names.filter(nameMatcher([pattern])) : []),
    ...(catalogue.find(pattern) ? [pattern] : []),
  ]);
  return Object.entries(document.agents).map(([agent, { tools = [], principals = [], delegatesTo = [] }]) => ({
    agent,
    principals,
    delegatesTo,
    tools: [...new Set(tools.flatMap((pattern) => expand(pattern)))],
  }));
}

/** Breadth first, so that each route is a shortest one. */
export function routesFrom(start: Holder, byName: ReadonlyMap<string | undefined, Holder>): Routes {
  const routes: Routes = new Map();
  const reached = new Map<Holder, readonly string[]>([[start, []]]);
  for (const [holder, route] of reached) {
    for (const tool of holder.tools) if (!routes.has(tool)) routes.set(tool, route);
    for (const name of holder.delegatesTo) {
      const next = byName.get(name);
      if (next && !reached.has(next)) reached.set(next, [...route, name]);
    }
  }
  return routes;
}
