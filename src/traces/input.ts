/** A file or pipe as JSON records. The only part of the importers that does I/O. */
import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline, type Readable } from "node:stream";
import { getSystemErrorMap } from "node:util";
import { createGunzip } from "node:zlib";
import { ChainbrakeError } from "../errors.ts";
import type { JsonSplitter } from "./json-splitter.ts";
import type { JsonRecord } from "./types.ts";
import { invalid, placed } from "./values.ts";

const CHUNK_BYTES = 64 * 1024;

type Bytes = AsyncIterable<Buffer>;

/** The first two bytes as hexadecimal, and the stream as it was. */
async function peek(bytes: Bytes): Promise<[string, Bytes]> {
  const iterator = bytes[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < 2) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): Bytes {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return [head.toString("hex", 0, 2), whole()];
}

async function* textOf(raw: Bytes): AsyncIterable<string> {
  let [mark, bytes] = await peek(raw);
  // A failure in the pipeline reaches us through the stream that it returns.
  if (mark === "1f8b") [mark, bytes] = await peek(pipeline(bytes, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}));
  const decoder = new TextDecoder({ fffe: "utf-16le", feff: "utf-16be" }[mark] ?? "utf-8", { fatal: true });
  for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}

function readFailure(error: unknown, file: string): unknown {
  const { code, errno, message } = error as NodeJS.ErrnoException;
  if (error instanceof ChainbrakeError || code === undefined) return error;
  if (code.startsWith("Z_")) return placed(invalid(`the gzip data is damaged or cut off (${message})`), file);
  if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") {
    return placed(invalid("is not UTF-8 text; if it is a trace, save it as UTF-8"), file);
  }
  if (code === "EISDIR") return placed(invalid("is a folder; name the files in it"), file);
  return placed(invalid(`cannot be read: ${getSystemErrorMap().get(errno ?? 0)?.[1] ?? message}`), file);
}

/** Only this process can reach the copy, and it vanishes however the process ends. */
async function openSpool(): Promise<FileHandle> {
  const path = join(tmpdir(), `chainbrake-${randomUUID()}`);
  const spool = await open(path, "ax+", 0o600);
  await unlink(path);
  return spool;
}

export class Input {
  readonly name: string;
  /** Both count bytes as stored. The total is 0 until a pipe has ended. */
  bytesRead = 0;
  bytesTotal = 0;
  /** While set, what a pipe gives is copied, so that it can be read twice. */
  mayBeReadAgain = true;
  readonly #path: string;
  #file: FileHandle | undefined;
  #pipe: Readable | undefined;

  constructor(path: string) {
    this.#path = path;
    this.name = path === "-" ? "stdin" : path;
  }

  /** Reads from the start. No batch is empty, and the records before a fault are yielded before it is thrown. */
  async *records(splitter: JsonSplitter): AsyncGenerator<JsonRecord[]> {
    let batch: JsonRecord[] = [];
    try {
      for await (const text of textOf(this.#bytes())) {
        for (const record of splitter.push(text)) batch.push(record);
        if (batch.length > 0) yield batch;
        batch = [];
      }
      for (const record of splitter.finish()) yield [record];
    } catch (error) {
      if (batch.length > 0) yield batch;
      throw readFailure(error, this.name);
    }
  }

  async close(): Promise<void> {
    // A writer that keeps the pipe open would otherwise keep this process alive.
    this.#pipe?.destroy();
    await this.#file?.close();
  }

  async *#bytes(): Bytes {
    this.bytesRead = 0;
    if (!this.#file) {
      // /dev/stdin cannot be opened where standard input is a socket, as it is for a child of Node.
      if (this.#path === "-" || this.#path === "/dev/stdin") return yield* this.#spooled(process.stdin);
      const handle = await open(this.#path);
      const stats = await handle.stat();
      if (!stats.isFile()) return yield* this.#spooled(handle.createReadStream());
      this.#file = handle;
      this.bytesTotal = stats.size;
    }
    // Stopping at the first size makes two readings of a growing log agree.
    while (this.bytesRead < this.bytesTotal) {
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, this.bytesTotal - this.bytesRead));
      const { bytesRead } = await this.#file.read(buffer, 0, buffer.length, this.bytesRead);
      if (bytesRead === 0) throw placed(invalid("shrank while it was being read"), this.name);
      this.bytesRead += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }

  async *#spooled(pipe: Readable): Bytes {
    this.#pipe = pipe;
    for await (const chunk of pipe) {
      if (this.mayBeReadAgain) {
        this.#file ??= await openSpool();
        await this.#file.appendFile(chunk);
      }
      this.bytesRead += chunk.length;
      yield chunk;
    }
    this.bytesTotal = this.bytesRead;
  }
}
