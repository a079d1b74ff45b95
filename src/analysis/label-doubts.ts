/** Labels that are valid, yet leave a tool unguarded. An absent argument names nothing, so no decision shows them. */
import type { ChainEvent } from "../events/types.ts";
import { nearest } from "../nearest.ts";
import type { PolicyDocument } from "../policy/document.ts";

const GUARDING = ["to", "controls", "carries", "place"] as const;
const MAX_ARGUMENT_NAMES = 256;
/** A shorter name is within two edits of too many others. */
const LEAST_NAME_TO_CORRECT = 4;

export function doubtsAbout({ tools }: PolicyDocument): string[] {
  return Object.entries(tools)
    .filter(([, entry]) => entry.effect === "send" && !entry.to && !entry.forbid && !entry.when?.some(({ to }) => to))
    .map(
      ([name]) =>
        `${name} sends but has no "to", so it is taken to stay inside. ` +
        'Name the argument that holds its destination, or confirm this with "to: []".',
    );
}

/** Compares the arguments that labels name with those that recorded calls have. */
export class SeenArguments {
  readonly #tools: PolicyDocument["tools"];
  readonly #seen = new Map<string, Set<string>>();

  constructor({ tools }: PolicyDocument) {
    this.#tools = tools;
  }

  note(event: ChainEvent): void {
    if (event.type !== "call" || !Object.hasOwn(this.#tools, event.tool)) return;
    for (const name in event.args) {
      const names = this.#seen.get(event.tool) ?? new Set();
      if (names.size < MAX_ARGUMENT_NAMES) this.#seen.set(event.tool, names.add(name));
    }
  }

  doubts(): string[] {
    return [...this.#seen].flatMap(([tool, seen]) => {
      const namesUnder = (label: (typeof GUARDING)[number]): readonly string[] => this.#tools[tool]?.[label] ?? [];
      const labelled = new Set(GUARDING.flatMap(namesUnder));
      const others = [...seen].filter((name) => !labelled.has(name));
      const isSeen = (name: string): boolean => seen.has(name) || seen.has(name.replace(/\..*/, ""));
      return GUARDING.flatMap((label) => {
        const goesNowhere = label === "to" && !namesUnder(label).some(isSeen);
        return namesUnder(label).flatMap((name) => {
          const near = name.length < LEAST_NAME_TO_CORRECT ? undefined : nearest(name, others);
          if (isSeen(name) || !(near || goesNowhere)) return [];
          const hint = near ? `Did you mean "${near}"?` : `Its calls have: ${[...seen].join(", ")}.`;
          return `No call to ${tool} has the argument "${name}" that its "${label}" names, so that label checked nothing. ${hint}`;
        });
      });
    });
  }
}
