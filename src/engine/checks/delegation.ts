import { ANY_AGENT } from "../../policy/types.ts";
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

function refuse(context: CallContext, subject: string, name: string, message: string): void {
  object(context, "DELEGATION_EXCEEDED", {
    subject,
    rule: `${subject}s.${name}`,
    decision: "block",
    message,
    remedy: `Give the work to an ${subject} that may do it, or change \`${subject}s\` in the policy.`,
    causes: [],
    values: { [subject]: name },
  });
}

/** Follows the task from its principal through each agent that it was handed to. */
function withinAgent(context: CallContext): void {
  const { line, call, task, state } = context;
  const agentNamed = state.policy.agent;
  if (!agentNamed) return;
  let name = task?.agent ?? ANY_AGENT;
  if (agentNamed(name)?.serves(task?.principal) === false) {
    refuse(context, "agent", name, `Agent ${name} does not work for ${task?.principal ?? "an unnamed principal"}.`);
    return;
  }
  for (const { agent = name } of line.toReversed()) {
    if (agent !== name && !agentNamed(name)?.delegatesTo.includes(agent)) {
      refuse(context, "agent", name, `Agent ${name} may not delegate to ${agent}.`);
      return;
    }
    name = agent;
  }
  if (agentNamed(name)?.has(call.tool)) return;
  const who = name === ANY_AGENT ? "A task that names no agent" : `Agent ${name}`;
  refuse(context, "agent", name, `${who} does not have ${call.tool}.`);
}

function withinIntent(context: CallContext): void {
  const { call, task, state } = context;
  if (task?.intent === undefined || state.policy.intents.get(task.intent)?.has(call.tool)) return;
  refuse(context, "intent", task.intent, `The intent ${task.intent} does not include ${call.tool}.`);
}

/** A run has only the tools that its agent, its task's intent and every delegation above it give. */
export function withinDelegation(context: CallContext): void {
  withinAgent(context);
  withinIntent(context);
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
