/** Events with their payloads taken out. These are what the ledger keeps and the engine reads. */
import type { CallState, Effect, Label, Outcome, TaskEvent } from "../events/types.ts";
import type { ResultLabels } from "../policy/types.ts";

/** Hides what must be compared later but not kept. Both functions are keyed wherever facts are stored. */
export interface Digester {
  digest(text: string): string;
  /** Maps each 32-bit hash to another, the same way every time. It may change and return its argument. */
  blind(hashes: Uint32Array): Uint32Array;
}

/** Text in the form that is compared with the user's words. */
export interface Phrase {
  words: string[];
  pairs: string;
}

/** Something that steers a call. */
export interface Value {
  key: string;
  /** Set where `key` alone cannot show that the user named it: it has several words. */
  phrase?: Phrase;
  internal?: true;
  inScope?: true;
}

export interface Destination extends Value {
  kind: "address" | "url" | "account" | "unparsed";
  /** The address, account or host, in clear. */
  shown: string;
  classes?: string[];
  /** An image in outgoing text, which its reader will fetch. */
  image?: true;
}

export interface Control extends Value {
  argument: string;
}

export interface PromptFact {
  type: "prompt";
  run: string;
  /** The user's own words. */
  words: string[];
  /** Words that name nothing, but may be repeated: small numbers, and pieces of a file's name. */
  parts?: string[];
  pairs: string;
  /** The part that someone else wrote. */
  foreign?: { author?: string; sentences: string };
}

export interface TaskFact extends Omit<TaskEvent, "prompt" | "author"> {
  prompt?: PromptFact;
  /** Set where both the intent and the scope list destinations: a destination must be in this list too. */
  intentDestinations?: string[];
}

export interface DelegateFact {
  type: "delegate";
  run: string;
  parent: string;
  agent?: string;
  tools?: string[];
  by: "model" | "code";
}

export interface CallFact {
  type: "call";
  id: string;
  run: string;
  seq?: number;
  after?: string[];
  turn?: string;
  step?: string;
  /** Milliseconds since 1970. */
  at?: number;
  state: CallState;
  tool: string;
  factKey: string;
  effect: Effect;
  resource?: string;
  result: ResultLabels;
  unlabelled?: true;
  unrecorded?: true;
  forbidden?: string;

  /** Digest of the tool and its exact arguments. */
  request: string;
  /** Digest of the effect, key aside. Left out where a repeat is harmless. */
  repeatable?: string;
  /** Digest of the effect with its idempotency key. */
  keyed?: string;
  /** Shared by the attempts that count as one call. */
  operation?: string;
  /** Once an attempt at `operation` has succeeded, another is a duplicate. */
  once?: true;

  destinations: Destination[];
  controls?: Control[];
  links?: Destination[];
  /** Each text that the call sends. Left out where one is too long to be the user's, or nothing goes outside. */
  content?: Phrase[];
  sentences?: { argument: string; print: string; pairs: string }[];
  carries?: Label[];
  readsPlaces?: string[];
  writesPlaces?: string[];
  /** The labels that it can leave there. Left out: all. */
  mayLeave?: Label[];
  /** Ways out that the call uses, and that it re-points. */
  routes?: string[];
  reroutes?: string[];
  copiesRoutes?: { from: string[]; to: string[] };
  /** Values that the call stores, and hosts that its arguments hold. `true`: too many to keep. */
  wrote?: string[] | true;
  hosts?: string[] | true;
  ids?: Record<string, (string | number)[]>;
  /** The `ids` fields that held one value, and not a list of them. */
  scalarIds?: string[];
  amounts?: Record<string, string>;
  invalidAmounts?: string[];
}

export interface ResultFact {
  type: "result";
  id: string;
  state: Outcome;
  /** The model has not seen it: the call stays reserved, and adds nothing until the result is folded without this. */
  withheld?: true;
  /** No output is on record, so the labels are the declared ones. */
  inferred?: true;
  /** It found nothing. */
  empty?: true;
  labels: Label[];
  /** Those who may read every item. */
  readers?: string[];
  outsiders?: string[];
  unknownAuthor?: true;
  vouches?: string[];
  links?: string[];
  sentences?: string;
}

export interface CheckpointFact {
  type: "checkpoint";
  id: string;
  run: string;
  seq?: number;
  step?: string;
}

/** What a reviewer allows for the rest of the task, beyond the one call. */
export interface GrantFact {
  type: "grant";
  /** A finding's `destination`. */
  destination?: string;
  /** A finding's `site`. */
  site?: string;
  /** A finding's `rule`, with the further amount, or number of calls, that may pass it. */
  further?: { rule: string; amount: string };
  /** Keys of findings from `input` rules, which otherwise hold every call of the task. */
  lifts?: string[];
}

export type Fact = TaskFact | PromptFact | DelegateFact | CallFact | ResultFact | CheckpointFact | GrantFact;
