/** A ledger entry in a few words, for `log` and the console. */
import type { EventEntry } from "../guard/scene.ts";
import type { Entry } from "../ledger/types.ts";

type Words = (string | false | undefined)[];

/** What happened, without the engine's decision on it. */
export const describeEntry = (entry: Entry): string => wordsOf(entry).filter(Boolean).join(" ");

function wordsOf(entry: Entry): Words {
  switch (entry.kind) {
    case "event":
      return [...factWords(entry), entry.by && `by ${entry.by}`];
    case "approval":
      return [
        "approval",
        entry.id,
        `for ${entry.step}`,
        entry.status,
        entry.by && `by ${entry.by}`,
        entry.note && `(${entry.note})`,
      ];
    case "refusal":
      return ["refused", entry.step, entry.tool, entry.code];
    case "suspension":
      return [
        entry.target,
        entry.name,
        entry.suspended ? "suspended" : "resumed",
        `by ${entry.by}`,
        entry.reason && `(${entry.reason})`,
      ];
    case "token":
      return [entry.role, "token", entry.id, `of ${entry.name}`, entry.revoked ? "revoked" : "created"];
    case "end":
      return ["task ended"];
  }
}

function factWords({ fact }: EventEntry): Words {
  switch (fact.type) {
    case "task":
      return ["task started", fact.agent && `by ${fact.agent}`, fact.principal && `for ${fact.principal}`];
    case "prompt":
      return ["prompt", fact.foreign && "with an outsider's words"];
    case "delegate":
      return ["delegate", fact.parent, "to", fact.run];
    case "call": {
      const amounts = Object.entries(fact.amounts ?? {}).map(([name, amount]) => `${name}=${amount}`);
      const to = fact.destinations.map(({ shown }) => shown).join(", ");
      return ["call", fact.id, fact.tool, ...amounts, to && `to ${to}`];
    }
    case "result":
      return [
        "result",
        fact.id,
        fact.state,
        fact.withheld && "withheld",
        fact.labels.length > 0 && `[${fact.labels.join(", ")}]`,
      ];
    case "checkpoint":
      return ["checkpoint", fact.id];
    case "grant":
      return [
        "grant",
        fact.destination && "of a destination",
        fact.site && `of the site ${fact.site}`,
        fact.further && `of ${fact.further.amount} more under ${fact.further.rule}`,
      ];
  }
}
