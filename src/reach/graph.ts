/** The effective permission graph: who starts which agent, what it can call, and what that touches. */
import { changesState } from "../facts/labels.ts";
import type { Holder } from "./rights.ts";
import type { GraphEdge, GraphNode, Reach } from "./types.ts";
import type { Use } from "./uses.ts";

export const ONLY_AGENT = "(the agent)";

export function graphOf(
  holders: readonly Holder[],
  uses: ReadonlyMap<string, readonly Use[]>,
): Omit<Reach, "capabilities"> {
  const nodes = new Map<string, GraphNode>();
  const edges: GraphEdge[] = [];
  function node(kind: GraphNode["kind"], name: string, labels?: string[]): string {
    const id = `${kind}:${name}`;
    if (!nodes.has(id)) nodes.set(id, { id, kind, name, labels });
    return id;
  }

  for (const [name, ways] of uses) {
    const facts = ways.map(({ fact }) => fact);
    const from = node("tool", name, [...new Set(facts.flatMap(({ effect, result }) => [effect, ...result.returns]))]);
    const touched = new Map<string, GraphEdge["kind"]>();
    for (const { resource, effect, destinations } of facts) {
      if (resource) touched.set(node("resource", resource), changesState(effect) ? "changes" : "reads");
      for (const { internal } of destinations)
        touched.set(node("destination", internal ? "internal" : "outside"), "reaches");
    }
    for (const [to, kind] of touched) edges.push({ from, to, kind });
  }
  for (const { agent = ONLY_AGENT, principals, delegatesTo, tools } of holders) {
    const id = node("agent", agent);
    for (const principal of principals) edges.push({ from: node("principal", principal), to: id, kind: "starts" });
    for (const other of delegatesTo) edges.push({ from: id, to: node("agent", other), kind: "delegates" });
    for (const tool of tools) edges.push({ from: id, to: node("tool", tool), kind: "calls" });
  }
  return { nodes: [...nodes.values()], edges };
}
