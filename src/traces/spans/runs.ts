/** Which run each span of a trace belongs to. */
import { MAIN_RUN } from "../../events/types.ts";
import { type Kind, kindOf } from "./conventions.ts";
import type { Span } from "./span.ts";

/** A tool, agent or model span. */
export interface Step {
  span: Span;
  kind: Kind;
  /** The nearest step that it is nested in. */
  within?: Step | undefined;
  run: string;
  /** Set on an agent that starts a run: the run that delegated to it. */
  delegatedBy?: string;
  /** A model wrote its input, as in a sub-agent or inside a tool. */
  instructed?: boolean;
}

/** `spans` are in order of their start. Each span is climbed through once, even if the parents form a loop. */
function nestedSteps(spans: Span[]): Step[] {
  const byId = new Map(spans.map((span) => [span.id, span]));
  const nearest = new Map<Span, Step | undefined>();
  const steps: Step[] = [];
  for (const from of spans) {
    const line = new Set<Span>();
    let above: Span | undefined = from;
    for (; above && !nearest.has(above) && !line.has(above); above = byId.get(above.parent ?? "")) line.add(above);
    let within = above && nearest.get(above);
    for (const span of [...line].reverse()) {
      const kind = kindOf(span);
      if (kind) {
        within = { span, kind, within, run: MAIN_RUN };
        steps.push(within);
      }
      nearest.set(span, within);
    }
  }
  return steps;
}

/**
 * The steps of one trace, each after the step that holds it. An agent is a sub-agent if it works inside a tool
 * call, or under an agent that does work of its own. Mere wrappers and hand-offs stay in their run.
 */
export function stepsOf(spans: Span[], nameRun: (name: string) => string): Step[] {
  const steps = nestedSteps(spans);
  const working = new Set(steps.filter((step) => step.kind !== "agent").map((step) => step.within));
  let openTools: Step[] = [];
  for (const step of steps) {
    const { span, kind, within } = step;
    step.run = within?.run ?? MAIN_RUN;
    step.instructed = within?.instructed || within?.kind === "tool";
    if (kind === "tool") openTools.push(step);
    if (kind !== "agent") continue;
    // Some tracers record a sub-agent beside the call that started it, so that only the times connect them.
    openTools = openTools.filter((tool) => (tool.span.end ?? 0) > span.start);
    const holder = within && (within.kind !== "agent" || working.has(within)) ? within : undefined;
    const caller =
      holder ??
      (step.instructed ? undefined : openTools.findLast((tool) => (tool.span.end ?? 0) >= (span.end ?? Infinity)));
    if (caller) Object.assign(step, { run: nameRun(span.name || "agent"), delegatedBy: caller.run, instructed: true });
  }
  return steps;
}
