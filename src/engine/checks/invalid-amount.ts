import type { CallContext } from "../context.ts";
import { object } from "../findings.ts";

/** An amount that cannot be summed would slip past every limit. */
export function invalidAmount(context: CallContext): void {
  for (const argument of context.call.invalidAmounts ?? []) {
    object(context, "INVALID_AMOUNT", {
      subject: argument,
      decision: "block",
      message: `\`${argument}\` is missing, negative, or not a finite number or plain decimal string.`,
      remedy: `Give \`${argument}\` as a number such as 1000.5, without separators or a currency sign.`,
      causes: [],
      values: { argument },
    });
  }
}
