import type { ChainEvent } from "../events/types.ts";
import type { Decision } from "../policy/types.ts";

export const CAPABILITY_KINDS = ["theft", "secret leak", "unbounded spend", "bulk export"] as const;
export type CapabilityKind = (typeof CAPABILITY_KINDS)[number];

export interface GraphNode {
  /** `<kind>:<name>` */
  id: string;
  kind: "principal" | "agent" | "tool" | "resource" | "destination";
  name: string;
  /** Of a tool: its effect, and the labels that it can return. */
  labels?: string[];
}

export interface GraphEdge {
  from: string;
  to: string;
  kind: "starts" | "delegates" | "calls" | "reads" | "changes" | "reaches";
}

export interface Predicted {
  code: string;
  rule: string;
  decision: Decision;
}

/** Narrow rights that combine into a harm. */
export interface Capability {
  kind: CapabilityKind;
  /** The agent that a task starts with. Left out where the policy has no `agents`. */
  agent?: string;
  /** The tools that can play each part. */
  parts: Record<string, string[]>;
  /** The shortest chain that shows it, as events for `analyze`. */
  chain: ChainEvent[];
  /** Of a spend or export: the most that one call may move. Left out where one call has no bound, or none passes. */
  each?: number;
  /** What the guard finds at the chain's last call, if anything. */
  finding?: Predicted;
  /** That finding stops the call. */
  covered: boolean;
  /** The smallest set of tools without which the agent and its sub-agents no longer have it. */
  remove: string[];
}

export interface Reach {
  nodes: GraphNode[];
  edges: GraphEdge[];
  capabilities: Capability[];
}

export interface UnusedRights {
  agent?: string;
  /** How many of its tasks or runs the traces hold. With none, nothing can be said of its rights. */
  seen: number;
  tools: string[];
}
