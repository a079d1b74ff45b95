/** Finds the labels that a policy gives a tool's name. */
import { includedTools } from "../packs/included.ts";
import type { PackTool } from "../packs/types.ts";
import type { PolicyDocument } from "./document.ts";
import { isGlob, type Matcher, nameMatcher } from "./glob.ts";
import type { ToolEntry } from "./schema.ts";

export type NamedEntry = readonly [name: string, entry: ToolEntry];

export class Catalogue {
  readonly #entries: Map<string, ToolEntry>;
  readonly #globs: { matches: Matcher; entry: ToolEntry }[];
  readonly #byFactKey: Map<string | undefined, NamedEntry[]>;

  /** A policy's own entry for a name takes the place of a pack's. */
  constructor(tools: Record<string, ToolEntry>, included: ReadonlyMap<string, PackTool> = new Map()) {
    const fromPacks = [...included].filter(([name]) => !Object.hasOwn(tools, name));
    const entries = Object.entries(tools).concat(
      fromPacks.map(([name, { labels }]) => [name, { effect: labels.effect }]),
    );
    this.#entries = new Map(entries);
    this.#globs = entries
      .filter(([name]) => isGlob(name))
      .map(([name, entry]) => ({ matches: nameMatcher([name]), entry }));
    this.#byFactKey = Map.groupBy(entries, ([, entry]) => entry.factKey);
  }

  static of({ tools, include }: Pick<PolicyDocument, "tools" | "include">): Catalogue {
    return new Catalogue(tools, includedTools(include));
  }

  get names(): string[] {
    return [...this.#entries.keys()];
  }

  /** Every value that a label has, in any entry or `when` entry. */
  declared(label: "amounts" | "resource"): string[] {
    const all = [...this.#entries.values()].flatMap((entry) => [entry, ...(entry.when ?? [])]);
    return [...new Set(all.flatMap((labels) => labels[label] ?? []))];
  }

  get factKeys(): string[] {
    return [...this.#entries].flatMap(([name, { factKey }]) => factKey ?? (isGlob(name) ? [] : name));
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  /** An exact name beats a glob, and among globs the first wins. */
  find(name: string): ToolEntry | undefined {
    return this.#entries.get(name) ?? this.#globs.find(({ matches }) => matches(name))?.entry;
  }

  /** The entries that a name or glob in a limit or template stands for. */
  select(pattern: string): NamedEntry[] {
    const covered = isGlob(pattern) ? this.names.filter(nameMatcher([pattern])) : [];
    return [...new Set([...covered, pattern])].flatMap((name) => {
      const entry = this.find(name);
      // A catch-all entry matches the text of any glob, which says nothing once the glob has tools of its own.
      const incidental = name === pattern && covered.length > 0 && !covered.includes(name);
      return entry && !incidental ? [[name, entry] as const] : [];
    });
  }

  /** The entries whose calls are counted under `context.run.tools.<key>`. */
  withFactKey(key: string): NamedEntry[] {
    const named = this.find(key);
    return [...(this.#byFactKey.get(key) ?? []), ...(named && !named.factKey ? [[key, named] as const] : [])];
  }
}
