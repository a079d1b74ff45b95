/** Ready-made labels, which a policy includes by name. */
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { github } from "./servers/github.ts";
import { fetch, filesystem, git, memory } from "./servers/local.ts";
import { playwright } from "./servers/playwright.ts";
import { postgres } from "./servers/postgres.ts";
import { mcp } from "./servers/protocol.ts";
import { slack } from "./servers/slack.ts";
import type { Pack } from "./types.ts";

export const PACKS = {
  "claude-code": claudeCode,
  codex,
  filesystem,
  memory,
  fetch,
  git,
  github,
  slack,
  playwright,
  postgres,
  mcp,
} satisfies Record<string, Pack>;

export type PackName = keyof typeof PACKS;
export const PACK_NAMES = Object.keys(PACKS) as PackName[];

export interface Inclusion {
  pack: PackName;
  /** The name under which the host knows the pack's MCP server. */
  server?: string;
  /** Programs that never reach the network. */
  localPrograms?: string[];
}
