import type { CallContext } from "../context.ts";
import { overflowOf, sourceOf } from "../corpus.ts";
import { object } from "../findings.ts";

/** An outsider's sentence, stored word for word, outlives the task and can steer the next one. */
export function dictatedWrite(context: CallContext): void {
  const { state, lineage, call } = context;
  if (!lineage.foreign) return;
  for (const { argument, print, pairs } of call.sentences ?? []) {
    const unknown = lineage.unread ?? overflowOf(state, "foreign");
    const source = (!overflowOf(state, "foreign") && sourceOf(state, "foreign", print)) || undefined;
    const origin = source ?? (unknown && { ...unknown, evidence: "inferred" as const });
    if (!origin || (pairs && sourceOf(state, "user", pairs))) continue;
    object(context, "DICTATED_WRITE", {
      subject: argument,
      decision: "require_approval",
      message: source
        ? `\`${argument}\` is a sentence taken whole from an outsider's text.`
        : `\`${argument}\` may be a sentence taken from an outsider's text, which is not all on record.`,
      remedy: "Have a reviewer read it before it is stored.",
      causes: [{ ...origin, fact: "untrusted" }],
      values: { argument },
    });
  }
}
