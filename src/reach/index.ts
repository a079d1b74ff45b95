import { Catalogue } from "../policy/catalogue.ts";
import { compilePolicy } from "../policy/compile.ts";
import type { PolicyDocument } from "../policy/document.ts";
import { findCapabilities } from "./capabilities.ts";
import { graphOf } from "./graph.ts";
import { holdersOf, routesFrom } from "./rights.ts";
import type { Reach } from "./types.ts";
import { usesOf } from "./uses.ts";

export type * from "./types.ts";

/** What a policy's agents could do by combining their rights, before anything runs. */
export function reach(document: PolicyDocument): Reach {
  const policy = compilePolicy(document);
  const catalogue = Catalogue.of(document);
  const holders = holdersOf(document);
  const byName = new Map(holders.map((holder) => [holder.agent, holder]));
  const held = new Set(holders.flatMap(({ tools }) => tools));
  const uses = new Map(Array.from(held, (name) => [name, usesOf(policy, name, catalogue.find(name))]));

  const capabilities = holders.flatMap((holder) => {
    const routes = routesFrom(holder, byName);
    return findCapabilities(
      { policy, holder, routes },
      [...routes.keys()].flatMap((name) => uses.get(name) ?? []),
    );
  });
  return {
    ...graphOf(holders, uses),
    capabilities: capabilities.sort((a, b) => Number(a.covered) - Number(b.covered)),
  };
}
