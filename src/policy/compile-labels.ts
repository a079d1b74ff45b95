/** From a tool's entry in a policy to the labels that the engine reads. */
import type { Label } from "../events/types.ts";
import { field, texts } from "../facts/fields.ts";
import { valueMatcher } from "./glob.ts";
import type { LabelEntry, ToolEntry } from "./schema.ts";
import type { Tool, ToolLabels, Variant } from "./types.ts";

export function compileLabels(entry: LabelEntry): ToolLabels {
  const { returns = [], author, readers, vouches, insiders, notFound, outputGate, forbid, ...call } = entry;
  const implied: Label[] = returns.includes("secret") ? ["private"] : [];
  return {
    ...call,
    forbid: forbid === true ? "The policy forbids this call." : forbid || undefined,
    result: {
      returns: [...new Set([...implied, ...returns])],
      author,
      readers,
      vouches,
      insiders,
      notFound,
      outputGate: outputGate === true ? {} : outputGate || undefined,
    },
  };
}

export function compileEntry(entry: ToolEntry): Pick<Tool, "labels" | "when"> {
  const { when = [], factKey: _key, description: _description, ...base } = entry;
  const variants = when.map(({ args = {}, internal, ...overrides }): Variant => {
    const tests = Object.entries(args).map(([name, globs]) => ({ name, test: valueMatcher(globs.map(String)) }));
    return {
      matches: (given) => tests.every(({ name, test }) => texts(field(given, name)).some(test)),
      internal,
      labels: compileLabels({ ...base, ...overrides }),
    };
  });
  return { labels: compileLabels(base), when: variants };
}
