/** Claude Code's MCP servers, whose names must stay distinct once it has put them into tool names. */

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { usageError } from "../errors.ts";
import { field, isFields } from "../facts/fields.ts";
import { collidingServers } from "../packs/server-names.ts";

function settingsIn(file: string): unknown {
  try {
    return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
  } catch {
    // The host starts no server from a file that cannot be read.
    return undefined;
  }
}

export function checkServerNames(directory: string): void {
  const user = settingsIn(join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"));
  const projects = field(user, "projects");
  const names = [user, isFields(projects) && projects[directory], settingsIn(join(directory, ".mcp.json"))]
    .map((settings) => field(settings, "mcpServers"))
    .flatMap((servers) => (isFields(servers) ? Object.keys(servers) : []));
  const [first, second] = collidingServers(names) ?? [];
  if (first)
    throw usageError(`The tools of the MCP servers "${first}" and "${second}" cannot be told apart. Rename one.`);
}
