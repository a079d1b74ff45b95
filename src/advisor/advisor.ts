/** Asks a model for a second opinion on a call. */
import { ChainbrakeError } from "../errors.ts";
import { changesState } from "../facts/labels.ts";
import { includedTools } from "../packs/included.ts";
import type { PolicyDocument } from "../policy/index.ts";
import type { Policy } from "../policy/types.ts";
import { briefingOf, type ToolNames } from "./briefing.ts";
import type { Advice, AdvisedStep, AdvisorOptions } from "./types.ts";

export type Advisor = (call: AdvisedStep, earlier: readonly AdvisedStep[], nameOf: ToolNames) => Promise<Advice>;

/** A plain read completes no harm, and a block cannot be made stricter. */
export const isWorthAsking = ({ effect, destinations, decision }: AdvisedStep): boolean =>
  effect !== undefined && decision !== "block" && (changesState(effect) || destinations !== undefined);

/** A name that only matches a glob is the caller's text, not the policy's. */
export function toolNamesOf({ tools, include }: PolicyDocument, policy: Policy): ToolNames {
  let included: ReadonlyMap<string, unknown> | undefined;
  return (given) => {
    included ??= includedTools(include);
    const { name } = policy.tool(given);
    return Object.hasOwn(tools, name) || included.has(name) ? name : undefined;
  };
}

function notInstalled(cause: NodeJS.ErrnoException): never {
  if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
  throw new ChainbrakeError("INVALID_USAGE", "The advisor needs the package openai: npm install openai", { cause });
}

export async function openAdvisor(options: AdvisorOptions): Promise<Advisor> {
  const { model, onConcern = "require_approval", onFailure = onConcern } = options;
  const { connect, PROMPT_VERSION } = await import("./endpoint.ts").catch(notInstalled);
  const ask = connect(options);
  return async (call, earlier, nameOf) => {
    const opinion = await ask(briefingOf(call, earlier, nameOf));
    const decision = opinion.outcome === "no_concern" ? "allow" : opinion.outcome === "concern" ? onConcern : onFailure;
    return { ...opinion, decision, probabilistic: true, model, promptVersion: PROMPT_VERSION };
  };
}
