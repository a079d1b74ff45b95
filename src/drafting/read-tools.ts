import { formatOf } from "../traces/convert.ts";
import { claudeCode } from "../traces/formats/claude-code.ts";
import { itemsOf, type Opening, opening } from "../traces/index.ts";
import { Input } from "../traces/input.ts";
import type { JsonRecord } from "../traces/types.ts";
import { placed } from "../traces/values.ts";
import { holdsDefinitions, type ToolSketch, ToolUsage, toolsOfDefinitions } from "./tools.ts";

async function definedTools(input: Input, { first, rest }: Opening): Promise<ToolSketch[]> {
  const batches: JsonRecord[][] = [first, ...(await Array.fromAsync(rest))];
  return batches.flat().flatMap(({ value, line }) => {
    try {
      return toolsOfDefinitions(value);
    } catch (error) {
      throw placed(error, input.name, line);
    }
  });
}

async function observeTools(input: Input, start: Opening, usage: ToolUsage): Promise<void> {
  const toolsByTask = new Map<string, Map<string, string>>();
  for await (const items of itemsOf(input, start)) {
    for (const item of items) {
      if (item.kind === "end") toolsByTask.delete(item.task);
      const event = item.kind === "event" ? item.event : undefined;
      if (event?.type === "call") {
        usage.addCall(event);
        toolsByTask.set(event.task, (toolsByTask.get(event.task) ?? new Map()).set(event.id, event.tool));
      }
      if ((event?.type === "call" || event?.type === "result") && event.state === "succeeded") {
        usage.addResult(toolsByTask.get(event.task)?.get(event.id) ?? "", event.output);
      }
    }
  }
}

/** The tools that these files define or call. */
export async function readTools(paths: string[]): Promise<ToolSketch[]> {
  const defined: ToolSketch[][] = [];
  const usage = new ToolUsage();
  const inTranscripts = new ToolUsage();
  for (const path of paths) {
    const input = new Input(path);
    try {
      const start = await opening(input);
      if (holdsDefinitions(start.first[0].value)) defined.push(await definedTools(input, start));
      else
        await observeTools(input, start, formatOf(input.name, start.first[0]) === claudeCode ? inTranscripts : usage);
    } finally {
      await input.close();
    }
  }
  const hosted = inTranscripts.sketches().map((tool) => ({ ...tool, host: "claude-code" as const }));
  return [...defined.flat(), ...usage.sketches(), ...hosted];
}
