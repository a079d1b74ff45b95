/** The flags that turn the advisor on, for every command that can use one. */
import { type Command, Option } from "commander";
import { ADVISORY_DECISIONS, type AdvisorOptions, type AdvisoryDecision } from "../advisor/types.ts";
import { ChainbrakeError } from "../errors.ts";

/** A flag would show the key to every user of the machine. */
const KEY_VARIABLE = "CHAINBRAKE_ADVISOR_KEY";

export interface AdvisorFlags {
  advisorUrl?: string;
  advisorModel?: string;
  advisorTimeoutMs?: number;
  advisorOnConcern?: AdvisoryDecision;
  advisorOnFailure?: AdvisoryDecision;
}

export function addAdvisorFlags(command: Command): Command {
  const decision = (flags: string, description: string): Option =>
    new Option(flags, description).choices(ADVISORY_DECISIONS);
  return command
    .optionsGroup("A model's second opinion (off unless a URL is given):")
    .option("--advisor-url <url>", `base URL of an OpenAI-compatible API; its key is read from ${KEY_VARIABLE}`)
    .option("--advisor-model <name>", "the model to ask")
    .option("--advisor-timeout-ms <number>", "how long to wait for an answer (default: 10000)", Number)
    .addOption(decision("--advisor-on-concern <decision>", "for a concern; require_approval if left out"))
    .addOption(decision("--advisor-on-failure <decision>", "for no valid answer; as for a concern if left out"));
}

export function advisorOptionsOf(flags: AdvisorFlags): AdvisorOptions | undefined {
  const { advisorUrl: url, advisorModel: model } = flags;
  const tuning = {
    timeoutMs: flags.advisorTimeoutMs,
    onConcern: flags.advisorOnConcern,
    onFailure: flags.advisorOnFailure,
  };
  if (url !== undefined && model !== undefined) return { url, model, apiKey: process.env[KEY_VARIABLE], ...tuning };
  if ([url, model, ...Object.values(tuning)].every((flag) => flag === undefined)) return undefined;
  throw new ChainbrakeError("INVALID_USAGE", "The advisor needs both --advisor-url and --advisor-model.");
}
