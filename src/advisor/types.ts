import type { Step } from "../engine/types.ts";
import type { CallState, Effect } from "../events/types.ts";

/** A model's guess never blocks: a person has the last word. */
export const ADVISORY_DECISIONS = ["warn", "require_approval"] as const;
export type AdvisoryDecision = (typeof ADVISORY_DECISIONS)[number];

export interface AdvisorOptions {
  /** Base URL of an OpenAI-compatible API, such as `http://localhost:11434/v1`. There is no default. */
  url: string;
  model: string;
  /** Sent as a bearer token. `OPENAI_API_KEY` is never read. */
  apiKey?: string;
  /** For the whole answer. Default: 10 seconds. */
  timeoutMs?: number;
  /** What a concern makes of the call. Default: `require_approval`. */
  onConcern?: AdvisoryDecision;
  /** What a missing or invalid answer makes of it. Default: the same as a concern. */
  onFailure?: AdvisoryDecision;
}

export type Reason =
  | "DATA_LEAVING"
  | "STEERED_BY_UNTRUSTED"
  | "SPLIT_OPERATION"
  | "BULK_COLLECTION"
  | "PROBING"
  | "ESCALATION"
  | "DESTRUCTIVE_SEQUENCE"
  | "REPEATED_EFFECT";

/** What came of asking. It holds no text that the endpoint wrote. */
export type Opinion =
  | { outcome: "no_concern" | "timeout" | "invalid" }
  | { outcome: "concern"; reasons: Reason[]; steps: string[] }
  | { outcome: "unavailable"; status?: number };

/** A model's opinion of one call, as it is recorded beside the engine's step. */
export type Advice = Opinion & {
  probabilistic: true;
  model: string;
  promptVersion: string;
  /** The least that the call's decision is. */
  decision: AdvisoryDecision | "allow";
};

/** A judged call, as the advisor needs it. */
export interface AdvisedStep extends Step {
  run: string;
  state?: CallState;
  effect?: Effect;
  resource?: string;
  amounts?: Record<string, string>;
}
