/** Messages as lines. The SDK's reader drops a bad line unanswered, rounds long numbers and ends at a long line. */
import type { Readable, Writable } from "node:stream";
import { MAX_MESSAGE_BYTES, type Malformed, type Message, readMessage, TOO_LARGE, toWire } from "./messages.ts";

const NEWLINE = 10;

export function readLines(input: Readable, receive: (message: Message | Malformed) => void): void {
  let pieces: Buffer[] = [];
  let bytes = 0;

  function add(piece: Buffer): void {
    const fitted = bytes <= MAX_MESSAGE_BYTES;
    bytes += piece.length;
    if (bytes <= MAX_MESSAGE_BYTES) pieces.push(piece);
    else if (fitted) {
      pieces = [];
      receive(TOO_LARGE);
    }
  }

  function endLine(): void {
    const text = Buffer.concat(pieces).toString().trim();
    pieces = [];
    bytes = 0;
    if (text) receive(readMessage(text));
  }

  input.on("end", endLine).on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      endLine();
      start = end + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  });
}

export function writeLine(output: Writable, message: Message): void {
  output.write(`${JSON.stringify(toWire(message))}\n`);
}
