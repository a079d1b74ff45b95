/** The application's own approval rules, which the guard's `toolApproval` takes the place of. */
import { asSchema, type Tool, type ToolApprovalConfiguration, type ToolApprovalStatus, type ToolSet } from "ai";

export type Approvals<Tools extends ToolSet> = ToolApprovalConfiguration<Tools, unknown>;
export type Approver<Tools extends ToolSet = ToolSet> = Extract<Approvals<Tools>, (question: never) => unknown>;

async function contextFor({ contextSchema }: Tool, given: unknown): Promise<unknown> {
  const parsed = contextSchema && (await asSchema(contextSchema).validate?.(given));
  if (parsed && !parsed.success) throw parsed.error;
  return parsed ? parsed.value : given;
}

/** What the SDK would have answered without the guard. */
export async function ownStatus(
  tool: Tool,
  rules: Approvals<ToolSet> = {},
  ...[question]: Parameters<Approver>
): Promise<ToolApprovalStatus> {
  if (typeof rules === "function") return rules(question);
  const { toolCall, messages, runtimeContext, toolsContext } = question;
  const { toolName, toolCallId, input } = toolCall;
  const context = () => contextFor(tool, Object(toolsContext)[toolName]) as Promise<never>;

  const rule = Object.hasOwn(rules, toolName) ? rules[toolName] : undefined;
  if (typeof rule === "function") {
    return rule(input as never, { toolCallId, messages, runtimeContext, toolContext: await context() });
  }
  if (rule) return rule;
  const { needsApproval } = tool;
  const asks =
    typeof needsApproval === "function"
      ? await needsApproval(input, { toolCallId, messages, context: await context() })
      : needsApproval;
  return asks ? "user-approval" : undefined;
}
