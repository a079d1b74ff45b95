import type { CallContext } from "../context.ts";
import { object } from "../findings.ts";

/** The call keeps to the effects, resources and destinations that its task declared. */
export function withinScope(context: CallContext): void {
  const { call, task } = context;
  if (!task?.scope) return;
  const { effects, resources, destinations } = task.scope;
  const refuse = (
    code: "NEW_EFFECT" | "NEW_RESOURCE" | "NEW_DESTINATION",
    part: string,
    value: string,
    subject = "",
  ): void =>
    object(context, code, {
      subject,
      decision: "block",
      message: `The task's scope does not include the ${part} ${value}.`,
      remedy: `Start a task whose scope lists it under \`${part}s\`.`,
      causes: [],
      values: { [part]: value },
    });

  if (effects && !effects.includes(call.effect)) refuse("NEW_EFFECT", "effect", call.effect);
  if (resources && call.resource !== undefined && !resources.includes(call.resource)) {
    refuse("NEW_RESOURCE", "resource", call.resource);
  }
  if (!destinations) return;
  if (call.unlabelled) refuse("NEW_DESTINATION", "destination", "that an unlabelled tool may reach");
  for (const { inScope, shown, key } of call.destinations)
    if (!inScope) refuse("NEW_DESTINATION", "destination", shown, key);
}
