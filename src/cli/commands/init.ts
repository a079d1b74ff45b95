import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { ChainbrakeError } from "../../errors.ts";
import type { ServerFlags } from "../proxy/servers.ts";
import { print, safeText } from "../terminal.ts";

const HELP = `
Example:
  chainbrake init trace.jsonl
  chainbrake init tools.json --out policies/support.yaml
  chainbrake init -- npx -y @modelcontextprotocol/server-memory
  chainbrake init --config servers.json

A file is a trace that \`analyze\` reads, or a list of tool definitions: OpenAI's, Anthropic's, or the answer to MCP's
tools/list. A running MCP server is asked for its tools, and none is called. With no input, the draft is an empty
policy with examples. An existing file is never overwritten.`;

async function create(path: string, text: string): Promise<void> {
  try {
    await writeFile(path, text, { flag: "wx" });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EEXIST" ? "already exists, and is left as it is" : `cannot be written (${message})`;
    throw new ChainbrakeError("INVALID_USAGE", `${path} ${cause}. Name another file with --out, or print with --out -`);
  }
}

/** With full paths, since a client may start the proxy in any folder. */
function settingsEntry(policy: string, command: string[], { config, url, name }: ServerFlags): string {
  const flags = {
    policy: resolve(policy),
    db: resolve(dirname(policy), "chainbrake.db"),
    config: config && resolve(config),
    url,
    name,
  };
  const args = ["proxy", ...Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag}`, value] : []))];
  return JSON.stringify({ command: "chainbrake", args: command.length > 0 ? [...args, "--", ...command] : args });
}

async function init(words: string[], { out, ...flags }: ServerFlags & { out: string }): Promise<void> {
  // Commander drops the `--` that parts the files from a server's command.
  const dashes = process.argv.indexOf("--");
  const command = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  const files = words.slice(0, words.length - command.length);
  const isLive = command.length + Object.keys(flags).length > 0;
  const [{ draftPolicy }, { readTools }] = await Promise.all([
    import("../../drafting/index.ts"),
    import("../../drafting/read-tools.ts"),
  ]);
  const tools = await readTools(files);
  if (isLive) tools.push(...(await (await import("../proxy/live-tools.ts")).liveTools(command, flags)));
  const count = new Set(tools.map((tool) => tool.name)).size;
  if (files.length > 0 && count === 0) {
    throw new ChainbrakeError("INVALID_TRACE", `${files.join(", ")}: no tool is called or defined, so none is drafted`);
  }
  const draft = draftPolicy(tools);
  if (out === "-") return print(draft);
  await create(out, draft);
  const path = safeText(out);
  const next = isLive
    ? `use this in the client's settings, in place of the server:\n  ${safeText(settingsEntry(out, command, flags))}`
    : `run:\n  chainbrake analyze --policy ${path} TRACE`;
  await print(
    `Wrote ${path} with ${count} ${count === 1 ? "tool" : "tools"}. Check each line marked REVIEW, then ${next}\n`,
  );
}

export function register(program: Command): void {
  program
    .command("init")
    .description("draft a policy from traces, tool definitions or running MCP servers")
    .usage("[options] [file...] [-- command...]")
    .argument("[file...]", "traces or tool definitions; - is standard input")
    .option("-o, --out <file>", "where to write the draft; - prints it", "chainbrake.yaml")
    .option("--config <file>", "ask the servers of this mcpServers file")
    .option("--url <url>", "ask this Streamable HTTP server")
    .option("--name <name>", "what the policy calls the server, as in NAME/tool")
    .addHelpText("after", HELP)
    .action(init);
}
