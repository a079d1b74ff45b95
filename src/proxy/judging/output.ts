/** What a result shows the model, in the form that a tool's labels describe. */
import { isDeepStrictEqual } from "node:util";
import { type Fields, isFields } from "../../facts/fields.ts";
import { readable } from "../protocol/json.ts";
import { itemsIn } from "../protocol/lists.ts";

/** Text, or the block without its binary data. */
function partOf(block: Fields): unknown {
  const { data: _data, blob: _blob, ...shown } = isFields(block.resource) ? block.resource : block;
  return typeof shown.text === "string" ? shown.text : shown;
}

function parsed(part: unknown): unknown {
  if (typeof part !== "string" || !/^\s*[[{]/.test(part)) return part;
  try {
    return JSON.parse(part);
  } catch {
    return part;
  }
}

function shownBy({ content, contents, structuredContent: structured, ...rest }: Fields): unknown {
  const blocks = content ?? contents;
  if (!Array.isArray(blocks) && structured === undefined) {
    const { _meta, resultType: _type, isError: _isError, ...others } = rest;
    return blocks ?? others;
  }
  const parts = itemsIn(blocks).map(partOf);
  const [only = null] = parts;
  if (structured === undefined) return parts.length > 1 ? parts.map(parsed) : only;
  if (parts.length === 0) return structured;

  // Servers give the same data twice, and SDKs wrap it in one field where it is not an object.
  const values = parts.map(parsed);
  const whole = parts.length > 1 ? values : values[0];
  if (isDeepStrictEqual(structured, whole)) return structured;
  const wrapped = isFields(structured) ? Object.values(structured) : [];
  const isWrapper = wrapped.length === 1 && [only, whole, values].some((form) => isDeepStrictEqual(wrapped[0], form));
  return isWrapper ? wrapped[0] : [...values, structured];
}

/** Stands for an output that cannot be read. It is not empty, so the tool's labels hold, and it vouches for nothing. */
export const UNREAD = "(not read)";

export function outputOf(result: Fields): unknown {
  try {
    return readable(shownBy(result));
  } catch {
    return UNREAD;
  }
}
