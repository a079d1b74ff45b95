import { existsSync } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import { ChainbrakeError } from "../errors.ts";
import { parseDuration } from "../policy/duration.ts";

const DEFAULT_POLICY = "chainbrake.yaml";

/** An option that may be given several times. Its value is a list, or undefined. */
export function repeatable(flags: string, description: string): Option {
  return new Option(flags, description).argParser((value, earlier: string[] = []) => [...earlier, value]);
}

/** `--policy`. Pass its value to `policyPaths` where a policy is needed. */
export function policyOption(description = `policy file; repeat to combine (default: ./${DEFAULT_POLICY})`): Option {
  return repeatable("-p, --policy <file>", description);
}

export function policyPaths(given: string[] | undefined): string[] {
  if (given) return given;
  if (existsSync(DEFAULT_POLICY)) return [DEFAULT_POLICY];
  throw new ChainbrakeError(
    "INVALID_USAGE",
    `no policy: there is no --policy and no ./${DEFAULT_POLICY}.\n` +
      "Draft one from a trace or a list of tool definitions with: chainbrake init FILE",
  );
}

export const agentOption = (): Option =>
  new Option("--agent <name>", "the agent of each recorded task that names none, such as an imported one");

export function dbOption(description = "the ledger: a SQLite file or a postgres:// URL"): Option {
  return new Option("--db <file-or-url>", description).makeOptionMandatory();
}

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };

export function duration(text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds) return milliseconds;
  throw new InvalidArgumentError("It must be a duration such as 90s, 15m or 24h.");
}
