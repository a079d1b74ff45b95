import { ChainbrakeError } from "../errors.ts";
import { type JsonRecord, MAX_DOCUMENT_BYTES } from "./types.ts";
import { invalid, placed } from "./values.ts";

const SYNTAX = /["{}[\]\n]/g;
const STRING_SYNTAX = /["\\\n]/g;
const SCALAR_END = /[\s,\]]/g;
const LONG_INTEGER = /[:,[]\s*\d{16}/;
/** Far above any envelope around a payload. Parsing millions of levels would take gigabytes. */
const MAX_DEPTH = 1000;
const encoder = new TextEncoder();

/** A value whose end has not been reached. */
interface Unfinished {
  parts: string[];
  length: number;
  line: number;
  depth: number;
  scalar: boolean;
  inString: boolean;
  /** A backslash ended the last chunk. */
  escaped: boolean;
}

/** Span ids may be integers that a double cannot tell apart. */
function keepLongIds(key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" && /^(span|trace|parent|parent_span)_id$/.test(key) ? context?.source : value;
}

function parse(text: string): unknown {
  return text.includes("span_id") && LONG_INTEGER.test(text) ? JSON.parse(text, keepLongIds) : JSON.parse(text);
}

/**
 * Cuts text, given in chunks, into JSON values with their lines: JSON Lines, pretty-printed values, and the items
 * of top-level lists. It only finds where values end; JSON.parse reads them.
 */
export class JsonSplitter {
  /** May be lowered once the format is known. */
  maxBytes: number;
  line = 1;
  readonly #file: string;
  #unfinished: Unfinished | undefined;
  #lists = 0;
  #listLine: number | undefined;
  #wantsComma = false;
  #scannedLine = 0;
  #oneToALine = false;

  constructor(file: string, maxBytes = MAX_DOCUMENT_BYTES) {
    this.maxBytes = maxBytes;
    this.#file = file;
  }

  *push(chunk: string): Generator<JsonRecord> {
    let at = 0;
    while (at < chunk.length) {
      if (this.#unfinished) {
        const end = this.#scan(this.#unfinished, chunk, at);
        this.#keep(this.#unfinished, chunk.slice(at, end));
        if (end === undefined) return;
        at = end;
        yield this.#close(this.#unfinished);
      } else if (this.#isBetweenValues(chunk.charAt(at))) {
        at++;
      } else {
        const end = this.#lineEnd(chunk, at);
        const record = end === undefined ? undefined : this.#wholeLine(chunk.slice(at, end));
        if (record) {
          at = end as number;
          yield record;
        } else this.#open(chunk.charAt(at));
      }
    }
  }

  *finish(): Generator<JsonRecord> {
    if (this.#unfinished) yield this.#close(this.#unfinished);
    if (this.#listLine !== undefined) {
      throw this.#notJson(this.#listLine, "the list that starts here never ends; is the file cut off?");
    }
  }

  #isBetweenValues(character: string): boolean {
    if (character === "{") return false;
    if (character === "\n") this.line++;
    else if (this.#listLine === undefined && character === "[") {
      this.#listLine = this.line;
      this.#lists++;
    } else if (this.#listLine !== undefined && (character === "," || character === "]")) {
      this.#wantsComma = false;
      if (character === "]") this.#listLine = undefined;
    } else return /\s/.test(character);
    return true;
  }

  /** Most values fill one line, and then need no scanning. */
  #lineEnd(chunk: string, at: number): number | undefined {
    if (this.#listLine !== undefined || this.#scannedLine === this.line) return undefined;
    const end = chunk.indexOf("\n", at);
    return end - at > 2 && (end - at) * 3 <= this.maxBytes ? end : undefined;
  }

  #wholeLine(text: string): JsonRecord | undefined {
    try {
      const value = parse(text);
      this.#oneToALine = true;
      return { value, line: this.line };
    } catch {
      return undefined;
    }
  }

  #open(first: string): void {
    if (first === "#" || first === "/") throw this.#notJson(this.line, "JSON has no comments");
    if (first === "`") throw this.#notJson(this.line, "this line is a Markdown fence; remove it");
    if (!/[-\d"{[tfn]/.test(first)) throw this.#notJson(this.line, `unexpected ${JSON.stringify(first)}`);
    if (this.#wantsComma) throw this.#notJson(this.line, "a comma is missing before this item");
    this.#scannedLine = this.line;
    const scalar = !'"{['.includes(first);
    this.#unfinished = { parts: [], length: 0, line: this.line, depth: 0, scalar, inString: false, escaped: false };
  }

  /** Where the value ends in this chunk, if it does. A broken line ends at its line break. */
  #scan(value: Unfinished, chunk: string, from: number): number | undefined {
    let at = value.escaped ? from + 1 : from;
    for (;;) {
      const pattern = value.scalar ? SCALAR_END : value.inString ? STRING_SYNTAX : SYNTAX;
      value.escaped = at > chunk.length;
      pattern.lastIndex = at;
      if (!pattern.test(chunk)) return undefined;
      at = pattern.lastIndex;
      if (value.scalar) return at - 1;
      const character = chunk[at - 1];
      if (character === "\n") {
        const opensPrettily = this.line > value.line || value.length + at - from <= 3;
        if (value.inString || (this.#oneToALine && this.#listLine === undefined && !opensPrettily)) return at - 1;
        this.line++;
      } else if (character === "\\") at++;
      else if (character === '"') value.inString = !value.inString;
      else value.depth += character === "{" || character === "[" ? 1 : -1;
      if (value.depth > MAX_DEPTH) throw this.#tooDeep(value.line);
      if (value.depth === 0 && !value.inString) return at;
    }
  }

  #keep(value: Unfinished, part: string): void {
    value.parts.push(part);
    value.length += part.length;
    if (value.length > this.maxBytes) throw this.#tooLarge(value.line);
  }

  #close({ parts, line }: Unfinished): JsonRecord {
    const text = parts.join("");
    this.#unfinished = undefined;
    this.#wantsComma = this.#listLine !== undefined;
    if (text.length * 3 > this.maxBytes && encoder.encode(text).length > this.maxBytes) throw this.#tooLarge(line);
    try {
      return { value: parse(text), line, list: this.#listLine === undefined ? undefined : this.#lists };
    } catch (error) {
      throw this.#syntaxError(error as Error, text, line);
    }
  }

  #syntaxError({ message }: Error, text: string, firstLine: number): unknown {
    const position = Number(/at position (\d+)/.exec(message)?.[1] ?? 0);
    const lines = Number(/\(line (\d+)/.exec(message)?.[1] ?? 1);
    // The parser notices a cut-off line only where the next one starts.
    const cutOff = text.startsWith("\n{", position - 1);
    const ended = position >= text.trimEnd().length || message.includes("end of JSON");
    if (cutOff || ended) return this.#notJson(firstLine, "the value that starts here is cut off");
    const isComment = text[position] === "/" || text[position] === "#";
    const cause = isComment ? "JSON has no comments" : message.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, "");
    return this.#notJson(firstLine + lines - 1, cause);
  }

  #notJson(line: number, cause: string): unknown {
    return placed(invalid(`not valid JSON: ${cause}`), this.#file, line);
  }

  #tooDeep(line: number): unknown {
    const cause = `the value that starts here is nested more than ${MAX_DEPTH} levels deep`;
    return placed(new ChainbrakeError("TOO_LARGE", cause), this.#file, line);
  }

  #tooLarge(line: number): unknown {
    const cause = `the value that starts here is larger than the limit of ${this.maxBytes / 2 ** 20} MiB`;
    return placed(new ChainbrakeError("TOO_LARGE", cause), this.#file, line);
  }
}
