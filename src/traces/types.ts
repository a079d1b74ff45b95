import type { ChainEvent } from "../events/types.ts";

export const DEFAULT_TENANT = "default";

/** The bound on one JSON value of an imported format, which may hold a whole export. Events have a smaller one. */
export const MAX_DOCUMENT_BYTES = 128 * 1024 * 1024;

/** `end` says that the task has no more events in this file. It comes for every task. `whole`: nor in any other. */
export type TraceItem =
  | { kind: "event"; tenant: string; event: ChainEvent; line?: number }
  | { kind: "end"; tenant: string; task: string; whole?: boolean };

/** A top-level JSON value, or one item of a top-level list. */
export interface JsonRecord {
  value: unknown;
  line: number;
  /** Numbers the top-level list that holds it. */
  list?: number;
}

/** The events of one task, its `task` event first. */
export type Chain = ChainEvent[];

/** Gives a task id that is distinct within the file: the record's own name where it has one. */
export type TaskNamer = (preferred?: string) => string;

/** Converts the records of one file. Each method returns the chains that are now whole. */
export interface Importer {
  add(record: JsonRecord): Chain[];
  finish(): Chain[];
}

export interface Format {
  name: string;
  /** Whether a file that starts with this value is in the format. */
  recognises(value: unknown): boolean;
  /** Whether each record is a whole chain, whose events can then name its line. */
  chainPerRecord?: boolean;
  importer(nameTask: TaskNamer): Importer;
}
