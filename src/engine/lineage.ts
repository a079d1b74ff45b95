/** What a model may have seen. A lineage only grows. */
import type { Label } from "../events/types.ts";
import type { Cause } from "./types.ts";

export interface Lineage {
  private?: Cause;
  untrusted?: Cause;
  secret?: Cause;
  /** Untrusted content whose author is not known, so that anyone could be its author. */
  unknownAuthor?: Cause;
  /** Content of an outsider or unknown author. */
  foreign?: Cause;
  /** Such content that the model may have seen, but whose text is not on record. */
  unread?: Cause;
  missing?: Cause & { reason: string };
  /** Those who may read every private item. Set exactly when `private` is. */
  readers?: readonly string[];
}

export const CLEAN: Lineage = {};
const MARKS = ["private", "untrusted", "secret", "unknownAuthor", "foreign", "unread", "missing"] as const;

function commonReaders(left: Lineage["readers"], right: Lineage["readers"]): Lineage["readers"] {
  if (!left || !right || left === right || left.length === 0) return left ?? right;
  const others = new Set(right);
  return left.every((reader) => others.has(reader)) ? left : left.filter((reader) => others.has(reader));
}

/** Returns `base` itself when `added` brings nothing, so that callers can skip a write. */
export function join(base: Lineage, added: Lineage): Lineage {
  if (added === base || added === CLEAN) return base;
  if (base === CLEAN) return added;
  let joined = base;
  for (const mark of MARKS) {
    const cause = added[mark];
    const known = base[mark];
    if (cause && (!known || (known.evidence === "inferred" && cause.evidence === "observed"))) {
      joined = { ...joined, [mark]: cause };
    }
  }
  const readers = commonReaders(base.readers, added.readers);
  if (readers === base.readers) return joined;
  // The read that shut out a reader explains a finding better than the first private one.
  return { ...joined, readers, private: added.private?.evidence === "observed" ? added.private : joined.private };
}

export type Origin = Omit<Cause, "fact">;

export function labelled(labels: readonly Label[], origin: Origin, readers: readonly string[] = []): Lineage {
  if (labels.length === 0) return CLEAN;
  const lineage: Lineage = {};
  for (const fact of labels) lineage[fact] = { ...origin, fact };
  if (lineage.private) lineage.readers = readers;
  return lineage;
}

/** The worst that a source with these labels could have shown. */
export function unattributed(labels: readonly Label[], origin: Origin): Lineage {
  const lineage = labelled(labels, origin);
  return lineage.untrusted ? { ...lineage, unknownAuthor: lineage.untrusted, foreign: lineage.untrusted } : lineage;
}

export function incomplete(step: string, reason: string): Lineage {
  return { missing: { step, fact: "missing", evidence: "observed", reason } };
}

export function causesOf(lineage: Lineage, ...marks: (typeof MARKS)[number][]): Cause[] {
  const causes: Cause[] = [];
  for (const mark of marks) {
    const cause = lineage[mark];
    if (cause) causes.push(cause);
  }
  return causes;
}
