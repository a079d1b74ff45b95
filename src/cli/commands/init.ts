import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { ChainbrakeError } from "../../errors.ts";
import { print, safeText } from "../terminal.ts";

const HELP = `
Example:
  chainbrake init trace.jsonl
  chainbrake init tools.json --out policies/support.yaml

A file is a trace that \`analyze\` reads, or a list of tool definitions: OpenAI's, Anthropic's, or the answer to MCP's
tools/list. With no file, the draft is an empty policy with examples. An existing file is never overwritten.`;

async function create(path: string, text: string): Promise<void> {
  try {
    await writeFile(path, text, { flag: "wx" });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EEXIST" ? "already exists, and is left as it is" : `cannot be written (${message})`;
    throw new ChainbrakeError("INVALID_USAGE", `${path} ${cause}. Name another file with --out, or print with --out -`);
  }
}

async function init(files: string[], { out }: { out: string }): Promise<void> {
  const [{ draftPolicy }, { readTools }] = await Promise.all([
    import("../../drafting/index.ts"),
    import("../../drafting/read-tools.ts"),
  ]);
  const tools = await readTools(files);
  const count = new Set(tools.map((tool) => tool.name)).size;
  if (files.length > 0 && count === 0) {
    throw new ChainbrakeError("INVALID_TRACE", `${files.join(", ")}: no tool is called or defined, so none is drafted`);
  }
  const draft = draftPolicy(tools);
  if (out === "-") return print(draft);
  await create(out, draft);
  const path = safeText(out);
  await print(
    `Wrote ${path} with ${count} ${count === 1 ? "tool" : "tools"}. Check each line marked REVIEW, then run:\n` +
      `  chainbrake analyze --policy ${path} TRACE\n`,
  );
}

export function register(program: Command): void {
  program
    .command("init")
    .description("draft a policy from traces or tool definitions")
    .argument("[file...]", "traces or tool definitions; - is standard input")
    .option("-o, --out <file>", "where to write the draft; - prints it", "chainbrake.yaml")
    .addHelpText("after", HELP)
    .action(init);
}
