/** Picks the labels that hold for one call. */
import { MAX_DESTINATIONS_PER_CALL } from "../bounds.ts";
import { ChainbrakeError } from "../errors.ts";
import type { CallEvent, Effect, Label } from "../events/types.ts";
import type { Interpretation, Tool, ToolLabels } from "../policy/types.ts";
import { type Address, parseAddresses } from "./addresses.ts";
import { fields, leaves } from "./fields.ts";
import { isInternal, type Projector } from "./projector.ts";

export const changesState = (effect: Effect): boolean => effect !== "read" && effect !== "draft";

/** Parsing is costly, so a vast list is refused first. An entry may have several fields, such as a name. */
export function namedIn(args: unknown, { to }: ToolLabels): Address[] {
  const values = fields(args, to);
  if (leaves(values).length > 10 * MAX_DESTINATIONS_PER_CALL) throw tooManyDestinations();
  return parseAddresses(values);
}

export const tooManyDestinations = (): ChainbrakeError =>
  new ChainbrakeError("TOO_LARGE", `a call names over ${MAX_DESTINATIONS_PER_CALL} destinations or links`);

function staysInside(projector: Projector, labels: ToolLabels, args: unknown): boolean {
  const destinations = namedIn(args, labels);
  return destinations.length > 0 && destinations.every((address) => isInternal(projector, address));
}

/** Without arguments, any `when` entry might have matched. */
function worstCase({ labels, when, interpret }: Tool): ToolLabels {
  const all = [labels, ...when.map((variant) => variant.labels)];
  const returns = new Set<Label>(interpret ? ["private", "untrusted", "secret"] : []);
  for (const { result } of all) for (const label of result.returns) returns.add(label);
  return {
    ...labels,
    effect: all.find(({ effect }) => changesState(effect))?.effect ?? (interpret ? "send" : labels.effect),
    to: all.find(({ to }) => to?.length)?.to,
    result: when.length > 0 || interpret ? { returns: [...returns] } : labels.result,
  };
}

export function labelCall(
  projector: Projector,
  tool: Tool,
  { args, unlabelled, situation }: CallEvent,
): Interpretation {
  if (unlabelled) {
    // It still counts toward the limits of the tool that it claims to be.
    const { ids, amounts, forbid } = tool.labels;
    const labels: ToolLabels = { effect: "send", result: { returns: ["private", "untrusted"] }, ids, amounts, forbid };
    return { labels, args: args ?? {} };
  }
  if (args === null) return { labels: worstCase(tool), args: {} };
  if (tool.interpret) return tool.interpret(args, projector.task?.workspace, situation);
  const variant = tool.when.find(
    ({ matches, internal, labels }) =>
      matches(args) && (internal === undefined || internal === staysInside(projector, labels, args)),
  );
  return { labels: variant?.labels ?? tool.labels, args };
}
