import type { Advice } from "../advisor/types.ts";
import type { Judged } from "../engine/judge.ts";
import type { Step } from "../engine/types.ts";
import type { CallState, ChainEvent, Effect } from "../events/types.ts";
import type { Decision } from "../policy/types.ts";

export const VERDICTS = ["within_rules", "at_risk", "incomplete"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** One input, such as a file. */
export interface Source {
  name: string;
  /** Another input follows, in which a task of this one may go on. */
  followed?: boolean;
}

export interface Located<Event extends ChainEvent = ChainEvent> {
  event: Event;
  source: Source;
  line?: number;
}

export interface ChainStep extends Step {
  run: string;
  seq?: number;
  effect?: Effect;
  resource?: string;
  /** A model's opinion, where one was asked. A finding that follows from it is in `findings`. */
  advice?: Advice;
  /** The declared amounts, as plain decimal strings. */
  amounts?: Record<string, string>;
  /** The last state on record. Left out for a checkpoint. */
  state?: CallState;
}

export interface AnalyzerOptions {
  journal?: boolean;
}

export interface Chain {
  id: string;
  /** As the task declared it. */
  tenant?: string;
  source: string;
  line?: number;
  verdict: Verdict;
  /** The strictest decision in the chain. */
  decision: Decision;
  steps: ChainStep[];
  /** Findings that belong to no call: a result without one, or a prompt that none follows. */
  unattached: Step["findings"];
  /** The parent of each sub-agent's run. */
  parents?: Map<string, string>;
  /** Where asked for: each event with its facts, in the order judged. */
  journal?: (Judged & { event: ChainEvent })[];
}
