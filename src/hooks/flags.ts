/** The flags of `chainbrake hook HOST`, read without commander for the sake of speed. */
import { homedir } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { usageError } from "../errors.ts";
import { parseDuration } from "../policy/duration.ts";

export interface HookFlags {
  db?: string;
  policy?: string[];
  server?: string;
  tokenFile?: string;
  approvalLifetime?: string;
}

const text = { type: "string" } as const;
const OPTIONS = {
  db: text,
  policy: { ...text, short: "p", multiple: true },
  server: text,
  "token-file": text,
  "approval-lifetime": text,
} as const;

export const isUrl = (location: string): boolean => /^[a-z][a-z\d+]+:\/\//i.test(location);

/** `~/` is expanded here, so that one command in managed settings serves every user. */
export const toPath = (path: string): string => resolve(path.replace(/^~(?=\/)/, homedir));

export function checkFlags({ db, policy, server, tokenFile, approvalLifetime }: HookFlags): void {
  if (!db === !server) throw usageError("The hook needs either --db or --server.");
  if (!server !== !tokenFile) throw usageError("--server and --token-file go together.");
  if (approvalLifetime !== undefined && !parseDuration(approvalLifetime)) {
    throw usageError("--approval-lifetime must be a duration, such as 90s or 2h.");
  }
  if (server && (policy || approvalLifetime)) {
    throw usageError("With --server, the service sets the policy and the lifetime of approvals.");
  }
}

export function parseFlags(args: string[]): HookFlags {
  const { values } = parseArgs({ args, options: OPTIONS });
  const { "token-file": tokenFile, "approval-lifetime": approvalLifetime, ...rest } = values;
  const flags = { ...rest, tokenFile, approvalLifetime };
  checkFlags(flags);
  return flags;
}

export function flagWords({ db, policy = [], server, tokenFile, approvalLifetime }: HookFlags): string[] {
  const single = Object.entries({ db, server, "token-file": tokenFile, "approval-lifetime": approvalLifetime });
  const all = [...single, ...policy.map((file) => ["policy", file])];
  return all.flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
}

export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
