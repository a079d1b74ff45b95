/** Places in policy files, and the faults found at them. */
import { ChainbrakeError } from "../errors.ts";
import { nearest } from "../nearest.ts";

export type Key = string | number;

export interface Position {
  file: string;
  line: number;
  column: number;
}

const MAX_FAULTS_SHOWN = 50;
const MAX_CHOICES_SHOWN = 8;

const show = ({ file, line, column }: Position): string => `${file}:${line}:${column}`;

/** Gathers faults, so that an author sees them all at once. */
export class Faults {
  readonly #found: { position: Position; cause: string }[] = [];

  add(position: Position, cause: string): void {
    this.#found.push({ position, cause });
  }

  throwIfAny(): void {
    if (this.#found.length === 0) return;
    const byFile = [...Map.groupBy(this.#found, ({ position }) => position.file).values()];
    const sorted = byFile.flatMap((found) => found.sort((left, right) => left.position.line - right.position.line));
    const lines = [...new Set(sorted.map(({ position, cause }) => `${show(position)}: ${cause}`))];
    const more = lines.splice(MAX_FAULTS_SHOWN).length;
    throw new ChainbrakeError("INVALID_POLICY", [...lines, ...(more ? [`and ${more} more`] : [])].join("\n"));
  }
}

/** A value in a file. Its line is only worked out when a fault needs it. */
export class Place {
  readonly #faults: Faults;
  readonly #locate: (keys: readonly Key[]) => Position;
  readonly #keys: readonly Key[];
  readonly #subject: string;

  constructor(faults: Faults, locate: (keys: readonly Key[]) => Position, keys: readonly Key[] = [], subject = "") {
    this.#faults = faults;
    this.#locate = locate;
    this.#keys = keys;
    this.#subject = subject;
  }

  at(...keys: Key[]): Place {
    return new Place(this.#faults, this.#locate, [...this.#keys, ...keys], this.#subject);
  }

  /** Faults at and below the new place begin with `subject`. */
  about(subject: string): Place {
    return new Place(this.#faults, this.#locate, this.#keys, `${subject}: `);
  }

  fault(cause: string): void {
    this.#faults.add(this.#locate(this.#keys), this.#subject + cause);
  }

  toString(): string {
    return show(this.#locate(this.#keys));
  }
}

export interface Placed<Value> {
  value: Value;
  place: Place;
}

/** The nearest right spelling, or else a short list of choices. */
export function hint(word: string, choices: readonly string[]): string {
  const likely = nearest(word, choices);
  if (likely !== undefined) return `; did you mean "${likely}"?`;
  return choices.length > 0 && choices.length <= MAX_CHOICES_SHOWN ? `; expected one of: ${choices.join(", ")}` : "";
}

export const unknown = (kind: string, word: string, choices: readonly string[]): string =>
  `unknown ${kind} ${JSON.stringify(word)}${hint(word, choices)}`;
