/** From the name that a host gives a tool to the name that the policy knows it by. */
import { type Inclusion, PACKS } from "../packs/index.ts";
import { normaliseName, spellingsAmong, splitName } from "../packs/server-names.ts";
import type { Catalogue } from "./catalogue.ts";

export interface ResolvedName {
  name: string;
  /** Only its bare name is known. Any server can offer that name, so it takes the rules but not the trust. */
  borrowed?: boolean;
}

/** `mentioned` are the names that rules read, labelled or not. */
export function nameResolver(
  catalogue: Catalogue,
  mentioned: readonly string[],
  include: readonly Inclusion[] = [],
): (given: string) => ResolvedName {
  const spellingsOf = spellingsAmong([...catalogue.names, ...mentioned]);
  const isNamed = (name: string): boolean => catalogue.has(name) || mentioned.includes(name);
  const usual = include.flatMap(({ pack, server }) => (server ? [] : PACKS[pack]));

  return (given) => {
    const qualified = isNamed(given) ? undefined : splitName(given);
    if (!qualified) return { name: given };
    const { server, tool } = qualified;
    const spellings = spellingsOf(qualified);
    const isInPack = usual.some((pack) => pack.server === normaliseName(server) && Object.hasOwn(pack.tools, tool));
    const name =
      spellings.find(isNamed) ?? (isInPack ? tool : [...spellings, given].find((spelling) => catalogue.find(spelling)));
    if (name !== undefined) return { name };
    return isNamed(tool) ? { name: tool, borrowed: true } : { name: given };
  };
}
