import type { Tally } from "./replay.ts";

/** The newest record of a tenant's chain. */
export interface ChainHead {
  tenant: string;
  seq: number;
  hash: string;
}

export interface Verification {
  whole: boolean;
  /** The first 20, each with its place. */
  problems: string[];
  records: number;
  /** How many were derived again. */
  decisions: number;
  /** How many outcomes of rules rest on a payload, which is not kept, and so were taken from the record. */
  attested: number;
  /** The rules that fired on such an outcome. */
  attestedRules: string[];
  heads: ChainHead[];
}

export function verificationOf(
  { problems, records, decisions, attested, attestedRules }: Tally,
  heads: ChainHead[],
): Verification {
  return {
    whole: problems.length === 0,
    problems,
    records,
    decisions,
    attested,
    attestedRules: [...attestedRules],
    heads,
  };
}
