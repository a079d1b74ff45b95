import type { Inclusion } from "../packs/index.ts";
import type { AgentEntry, IntentEntry, RuleEntry, ToolEntry } from "./schema.ts";
import type { Limit, Policy, RuleSet } from "./types.ts";

/** What a limit may be `per`, besides a declared id. */
export const OWNERS: readonly string[] = ["task", "agent", "principal", "tenant"];

export type LimitDocument = Limit & { tools: readonly string[] };

export type RuleSetDocument = Pick<RuleSet, "id" | "version" | "scope" | "defaultDecision"> & { rules: RuleEntry[] };

/** Policy files, validated and combined. It is plain JSON, so it can be stored, hashed and compiled again. */
export interface PolicyDocument extends Pick<Policy, "internal" | "destinations" | "safeToFetch" | "checks"> {
  /** Packs, by name. Left out if there are none. */
  include?: Inclusion[];
  /** By name or glob, in the order written. */
  tools: Record<string, ToolEntry>;
  agents?: Record<string, AgentEntry>;
  intents?: Record<string, IntentEntry>;
  limits: LimitDocument[];
  /** Templates are here as the rules that they stand for. */
  ruleSets: RuleSetDocument[];
}
