/** Compiles `agents` and `intents`. */
import type { PolicyDocument } from "./document.ts";
import { type Matcher, nameMatcher } from "./glob.ts";
import { type Agent, ANY_AGENT, type Intent, type Policy } from "./types.ts";

export function compileRights(
  { agents, intents = {} }: PolicyDocument,
  toolNamed: Policy["tool"],
): Pick<Policy, "agent" | "intents"> {
  function among(patterns: readonly string[]): Matcher {
    const matches = nameMatcher(patterns);
    return (given) => {
      const { name, labelled } = toolNamed(given);
      // Any server can offer a tool under a known bare name, and must not gain its rights by that.
      return matches(given) || (labelled && matches(name));
    };
  }

  const byName = new Map(
    Object.entries(agents ?? {}).map(([name, { tools = [], principals, delegatesTo = [] }]): [string, Agent] => {
      const isListed = principals && nameMatcher(principals);
      const serves: Agent["serves"] = (principal) => !isListed || (principal !== undefined && isListed(principal));
      return [name, { has: among(tools), serves, delegatesTo }];
    }),
  );
  return {
    agent: agents && ((name) => byName.get(name) ?? byName.get(ANY_AGENT)),
    intents: new Map(
      Object.entries(intents).map(([name, { description: _, tools = ["*"], ...scope }]): [string, Intent] => [
        name,
        { has: among(tools), scope },
      ]),
    ),
  };
}
