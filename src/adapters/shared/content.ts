import { isFields } from "../../facts/fields.ts";

const isText = (block: unknown): block is { text: string } =>
  isFields(block) && block.type === "text" && typeof block.text === "string";

/** Takes text out of its content blocks, so that a policy's `author` and `readers` name the fields of the text. */
export function unwrapped(content: unknown): unknown {
  if (isText(content)) return content.text;
  return Array.isArray(content) && content.length === 1 && isText(content[0]) ? content[0].text : content;
}
