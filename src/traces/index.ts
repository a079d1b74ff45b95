import { MAX_EVENT_BYTES } from "../bounds.ts";
import { converter, emptyTrace, formatOf, withFormatList } from "./convert.ts";
import { eventReader, TaskEnds } from "./event-file.ts";
import { Input } from "./input.ts";
import { JsonSplitter } from "./json-splitter.ts";
import type { JsonRecord, TraceItem } from "./types.ts";

export { parseTrace } from "./convert.ts";
export { DEFAULT_TENANT, type TraceItem } from "./types.ts";

export interface ReadTraceOptions {
  /** Bytes as stored. For a pipe, `bytesTotal` is 0 until its size is known. */
  onProgress?(bytesRead: number, bytesTotal: number): void;
}

type Batches = AsyncIterable<JsonRecord[]>;

async function findTaskEnds(first: JsonRecord[], rest: Batches): Promise<Uint8Array> {
  const ends = new TaskEnds();
  for (const record of first) ends.add(record);
  for await (const records of rest) for (const record of records) ends.add(record);
  return ends.marks();
}

/** The file's first records, and the means to read on. */
export interface Opening {
  splitter: JsonSplitter;
  first: [JsonRecord, ...JsonRecord[]];
  rest: Batches;
}

export async function opening(input: Input): Promise<Opening> {
  const splitter = new JsonSplitter(input.name);
  const rest = input.records(splitter);
  const { value: first } = await rest.next().catch((error) => Promise.reject(withFormatList(error)));
  if (!first) throw emptyTrace(input.name);
  return { splitter, first, rest };
}

export async function* itemsOf(input: Input, { splitter, first, rest }: Opening): AsyncIterable<TraceItem[]> {
  const format = formatOf(input.name, first[0]);
  if (format === "events") {
    splitter.maxBytes = MAX_EVENT_BYTES;
    const read = eventReader(input.name, await findTaskEnds(first, rest));
    for await (const records of input.records(new JsonSplitter(input.name, MAX_EVENT_BYTES))) yield read(records);
  } else {
    input.mayBeReadAgain = false;
    const convert = converter(input.name, format);
    yield convert.add(first);
    for await (const records of rest) yield convert.add(records);
    yield convert.finish();
  }
}

/**
 * Reads a file of events, or a trace in a known format, as batches in input order. `-` is standard input.
 * Bad input throws a ChainbrakeError that starts with `file:line`.
 */
export async function* readTrace(path: string, options: ReadTraceOptions = {}): AsyncIterable<TraceItem[]> {
  const input = new Input(path);
  try {
    for await (const items of itemsOf(input, await opening(input))) {
      options.onProgress?.(input.bytesRead, input.bytesTotal);
      if (items.length > 0) yield items;
    }
  } finally {
    await input.close();
  }
}
