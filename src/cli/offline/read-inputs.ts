import type { Source } from "../../analysis/types.ts";
import { readPolicy } from "../../files/read-policy.ts";
import { compilePolicy } from "../../policy/compile.ts";
import type { Policy } from "../../policy/types.ts";
import { readTrace, type TraceItem } from "../../traces/index.ts";
import { Progress } from "../render/progress.ts";
import { print } from "../terminal.ts";

export const loadPolicy = (paths: string[]): Policy => compilePolicy(readPolicy(paths));

/** Imported traces name no agent, and under `agents` a task without one has no tools. */
const withAgent = (item: TraceItem, agent: string): TraceItem =>
  item.kind === "event" && item.event.type === "task" && item.event.agent === undefined
    ? { ...item, event: { ...item.event, agent } }
    : item;

/** Reads each file in turn, and prints what `take` makes of each batch before it reads the next. */
export async function streamTraces(
  files: string[],
  take: (source: Source, items: TraceItem[]) => string | Promise<string>,
  agent?: string,
): Promise<void> {
  const progress = new Progress();
  try {
    for (const [index, name] of files.entries()) {
      const source = { name, followed: index < files.length - 1 };
      const onProgress = (read: number, total: number): void =>
        progress.show(name, index + 1, files.length, read / total);
      for await (const items of readTrace(name, { onProgress })) {
        const text = await take(source, agent === undefined ? items : items.map((item) => withAgent(item, agent)));
        if (text && process.stdout.isTTY) progress.clear();
        await print(text);
      }
    }
  } finally {
    progress.clear();
  }
}
