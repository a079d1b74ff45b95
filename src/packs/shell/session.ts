/** What is known while one command line is followed. */
import type { Activity } from "../activity.ts";
import { readFile, type Writing, writeFile } from "../files.ts";
import { COMPUTED, isResolved } from "../paths.ts";

export interface Session {
  activity: Activity;
  /** Every value that a variable may hold, whichever branches ran. */
  variables: Map<string, string[]>;
  functions: Map<string, () => void>;
  /** Text that the line prints or feeds to a program, and so may write to a file. */
  printed: Set<string>;
  /** Paths that the line lists or prints, any of which an unresolved path may be. */
  mentioned: Set<string>;
  /** Files that are given text which the line makes. */
  outputs: Set<string>;
  /** Files that are made from others. */
  copies: Set<string>;
  readsUnresolved?: boolean;
  writesUnresolved?: boolean;
  /** A variable points programs at a proxy, another registry or a program of its choosing. */
  diverted?: boolean;
  exported?: boolean;
  /** It decodes or rearranges text, so what it writes cannot be read from the line. */
  decodes?: boolean;
  stepsLeft: number;
  depth: number;
  /** Follows shell source, such as the argument of `bash -c`. */
  runScript(source: string): void;
  runProgram(words: readonly string[], call?: Partial<Call>): void;
}

/** One program, as it is started. */
export interface Call {
  name: string;
  args: readonly string[];
  /** Its standard input, where a pipe, here-document or redirection gives one. */
  input?: string;
  /** It comes from the project's own packages, as through `npx`. */
  packaged?: boolean;
}

export type Program = (session: Session, call: Call) => void;

/** Thrown for a line that is too large or too tangled to follow. */
export class Unfollowable extends Error {}

export function spend(session: Session, steps = 1): void {
  session.stepsLeft -= steps;
  if (session.stepsLeft < 0) throw new Unfollowable();
}

export function read(session: Session, path: string, whole = false): void {
  if (path === "-" || path === "") return;
  if (path.includes(COMPUTED)) session.readsUnresolved = true;
  readFile(session.activity, path, whole);
}

export function write(session: Session, path: string, writing?: Writing): void {
  if (path === "-" || path === "") return;
  if (!isResolved(path)) session.writesUnresolved = true;
  writeFile(session.activity, path, writing);
}
