/** Message content, which the formats give as text or as a list of parts. */
import { fieldsOf } from "../values.ts";

function textOfPart(part: unknown): string | undefined {
  if (typeof part === "string") return part;
  const { type = "text", text, content } = fieldsOf(part);
  const words = text ?? content;
  const isText = type === "text" || type === "input_text" || type === "output_text";
  return isText && typeof words === "string" ? words : undefined;
}

/** The text parts. Attached documents and images are not their sender's words. */
export function textsOf(content: unknown): string[] {
  return (Array.isArray(content) ? content : [content]).map(textOfPart).filter((text) => text !== undefined);
}

/** A result as text where it is all text, and otherwise as it was recorded. */
export function outputOf(content: unknown): unknown {
  if (!Array.isArray(content) || content.length === 0) return content;
  const isText = content.every((part) => fieldsOf(part).type !== undefined && textOfPart(part) !== undefined);
  return isText ? textsOf(content).join("\n") : content;
}
