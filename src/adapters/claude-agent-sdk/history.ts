import { existsSync } from "node:fs";
import { open } from "node:fs/promises";

interface Block {
  type?: string;
  is_error?: boolean;
  tool_use_id?: string;
}

/** The id of the first call that succeeded in a session's transcript. A new session may have none yet. */
export async function firstResultIn(transcript: unknown): Promise<string | undefined> {
  if (typeof transcript !== "string" || !existsSync(transcript)) return undefined;
  await using file = await open(transcript);
  for await (const line of file.readLines()) {
    // The last line may be half written.
    const content: unknown = line.includes('"tool_result"') && line.endsWith("}") && JSON.parse(line).message?.content;
    const blocks: Block[] = Array.isArray(content) ? content : [];
    const result = blocks.find(({ type, is_error }) => type === "tool_result" && !is_error);
    if (result) return result.tool_use_id;
  }
  return undefined;
}
