import { readFileSync, statSync } from "node:fs";
// Not by name, which would fail under an old Node before the library could name the version that it needs.
import util from "node:util";
import { ChainbrakeError, type ErrorCode } from "../errors.ts";

/** A whole UTF-8 file, without its byte-order mark. Any failure is a ChainbrakeError with `code`, naming the file. */
export function readText(path: string, code: ErrorCode, maxBytes: number): string {
  let cause = `it is over ${maxBytes} bytes`;
  try {
    const stats = statSync(path);
    if (stats.isCharacterDevice()) cause = "it is a device";
    else if (stats.size <= maxBytes) return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const { errno } = error as NodeJS.ErrnoException;
    cause = errno ? util.getSystemErrorMessage(errno) : "it is not UTF-8 text; save it as UTF-8";
  }
  throw new ChainbrakeError(code, `${path}: cannot be read: ${cause}`);
}
