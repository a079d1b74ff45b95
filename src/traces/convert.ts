/** From JSON records to trace items, without I/O. */
import { ChainbrakeError } from "../errors.ts";
import { checkNesting, EVENT_TYPES } from "../events/schema.ts";
import { eventReader, looksLikeEvent, TaskEnds } from "./event-file.ts";
import { FORMATS } from "./formats/index.ts";
import { JsonSplitter } from "./json-splitter.ts";
import { type Chain, DEFAULT_TENANT, type Format, type JsonRecord, type TraceItem } from "./types.ts";
import { distinctNames, fieldsOf, invalid, placed } from "./values.ts";

const FORMAT_LIST = ["chainbrake reads these formats, plain or gzipped:", "chainbrake events (JSON Lines)"]
  .concat(FORMATS.map((format) => format.name))
  .join("\n  - ");

export function emptyTrace(file: string): unknown {
  return placed(invalid("is empty: there is no chain to judge"), file);
}

/** A file whose first value is not JSON may be anything, so its reader is also told what would do. */
export function withFormatList(error: unknown): unknown {
  if (!(error instanceof ChainbrakeError) || !/not (valid JSON|UTF-8)/.test(error.message)) return error;
  return invalid(`${error.message}\n${FORMAT_LIST}`);
}

/** Only a value nested thousands of levels deep overflows the stack. */
function placedFault(error: unknown, file: string, line?: number): unknown {
  return placed(error instanceof RangeError ? invalid("a value is nested too deeply") : error, file, line);
}

/** The format of a file that starts with this record. */
export function formatOf(file: string, { value, line }: JsonRecord): Format | "events" {
  if (EVENT_TYPES.some((type) => type === fieldsOf(value).type) && "task" in fieldsOf(value)) return "events";
  try {
    const format = FORMATS.find((each) => each.recognises(value));
    if (!format && !looksLikeEvent(value)) throw invalid(`not a known trace format\n${FORMAT_LIST}`);
    return format ?? "events";
  } catch (error) {
    throw placedFault(error, file, line);
  }
}

export interface Converter {
  add(records: JsonRecord[]): TraceItem[];
  finish(): TraceItem[];
}

/** Converts one file of an imported format. A chain without a name of its own is named after the file. */
export function converter(file: string, format: Format): Converter {
  const distinct = distinctNames();
  let chains = 0;
  const importer = format.importer((name) => {
    chains++;
    return distinct(name || `${file.split(/[\\/]/).at(-1)}#${chains}`);
  });

  function itemsOf(convert: () => Chain[], line?: number): TraceItem[] {
    const items: TraceItem[] = [];
    try {
      for (const chain of convert()) {
        for (const event of chain) {
          checkNesting(event);
          items.push({ kind: "event", tenant: DEFAULT_TENANT, event, line: format.chainPerRecord ? line : undefined });
        }
        const whole = format.chainPerRecord;
        if (chain[0]) items.push({ kind: "end", tenant: DEFAULT_TENANT, task: chain[0].task, whole });
      }
    } catch (error) {
      throw placedFault(error, file, line);
    }
    return items;
  }

  return {
    add: (records) => records.flatMap((record) => itemsOf(() => importer.add(record), record.line)),
    finish() {
      const items = itemsOf(() => importer.finish());
      if (chains === 0) throw placed(invalid(`reads as ${format.name}, but holds no chain\n${FORMAT_LIST}`), file);
      return items;
    },
  };
}

/** Reads a whole trace, in any known format, from text. It runs in a browser too. */
export function parseTrace(text: string, file = "trace"): TraceItem[] {
  const splitter = new JsonSplitter(file);
  const records: JsonRecord[] = [];
  try {
    for (const record of splitter.push(text)) records.push(record);
    records.push(...splitter.finish());
  } catch (error) {
    throw records.length === 0 ? withFormatList(error) : error;
  }
  if (!records[0]) throw emptyTrace(file);
  const format = formatOf(file, records[0]);
  if (format !== "events") {
    const convert = converter(file, format);
    return convert.add(records).concat(convert.finish());
  }
  const ends = new TaskEnds();
  for (const record of records) ends.add(record);
  return eventReader(file, ends.marks())(records);
}
