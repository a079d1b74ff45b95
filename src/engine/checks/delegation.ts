import type { CallContext } from "../context.ts";
import { object } from "../findings.ts";

/** `*` stands for any text. Taking each fixed part at its first place is enough, and cannot backtrack. */
function matches(pattern: string, name: string): boolean {
  if (!pattern.includes("*")) return pattern === name;
  const [head = "", ...parts] = pattern.split("*");
  const tail = parts.pop() ?? "";
  let at = name.startsWith(head) ? head.length : Infinity;
  for (const part of parts) at = name.includes(part, at) ? name.indexOf(part, at) + part.length : Infinity;
  return at <= name.length - tail.length && name.endsWith(tail);
}

/** A sub-agent has only the tools that every delegation above it gives. */
export function withinDelegation(context: CallContext): void {
  const { line, call, state } = context;
  if (line.length === 1) return;
  const { name } = state.policy.tool(call.tool);
  const gives = (tools: readonly string[]): boolean =>
    tools.some((tool) => matches(tool, call.tool) || matches(tool, name));
  const narrow = line.find((run) => run.tools && !run.tools.every(gives));
  if (!narrow) return;
  object(context, "DELEGATION_EXCEEDED", {
    decision: "block",
    message: `Run ${narrow.name} was not given ${call.tool}.`,
    remedy: "Make the call from a run that has the tool, or add it to the delegation.",
    causes: [{ step: `delegate:${narrow.name}`, fact: "missing", evidence: "observed" }],
    values: { run: narrow.name },
  });
}
