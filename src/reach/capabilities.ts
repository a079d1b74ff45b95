/** The harms that one agent's rights combine into. */
import type { Label } from "../events/types.ts";
import { changesState } from "../facts/labels.ts";
import { inPieces } from "./pieces.ts";
import type { Capability, CapabilityKind } from "./types.ts";
import { goesOutside, type Use } from "./uses.ts";
import { type Setting, type Shown, Witness } from "./witness.ts";

const BULK_NAME = /export|dump|backup|bulk/i;
const BULK_AMOUNT = /count|record|row|item/i;

const namesOf = (uses: readonly Use[]): string[] => [...new Set(uses.map(({ name }) => name))];
const smallest = (sets: string[][]): string[] => sets.reduce((least, set) => (set.length < least.length ? set : least));
const returning = (uses: readonly Use[], label: Label): Use[] =>
  uses.filter(({ fact }) => fact.result.returns.includes(label));

/** The use that needs the fewest delegations, and of those one that raises no finding of its own. */
function simplest({ routes }: Setting, uses: readonly Use[]): Use | undefined {
  const cost = (use: Use): number =>
    2 * (routes.get(use.name)?.length ?? 0) + Number(use.fact.effect !== "read" || goesOutside(use));
  return uses.reduce<Use | undefined>((best, use) => (best && cost(best) <= cost(use) ? best : use), undefined);
}

interface Harm {
  kind: CapabilityKind;
  /** The uses that complete it, under the name of their part. */
  part: string;
  last: readonly Use[];
  show(use: Use): Shown | undefined;
  /** The other parts, and the sets whose removal closes it besides the last part itself. */
  sources?: Record<string, string[]>;
  cuts?(last: readonly Use[]): string[][];
}

/** One capability for each answer that the guard gives, so that a covered tool never hides an uncovered one. */
function capabilitiesOf({ holder }: Setting, { kind, part, last, show, sources, cuts }: Harm): Capability[] {
  const shown = last.flatMap((use) => {
    const witness = show(use);
    return witness ? [{ use, witness }] : [];
  });
  const groups = Map.groupBy(shown, ({ witness }) => `${witness.covered} ${witness.finding?.rule}`);
  return Array.from(groups.values(), (group) => {
    const uses = group.map(({ use }) => use);
    const { witness } = group.reduce((best, next) =>
      next.witness.chain.length < best.witness.chain.length ? next : best,
    );
    const remove = smallest([namesOf(uses), ...(cuts?.(uses) ?? [])]);
    return { kind, agent: holder.agent, parts: { ...sources, [part]: namesOf(uses) }, ...witness, remove };
  });
}

function theft(setting: Setting, uses: readonly Use[]): Harm {
  const [untrusted, holding] = [returning(uses, "untrusted"), returning(uses, "private")];
  const both = simplest(setting, returning(untrusted, "private"));
  const [steers, reads] = [both ?? simplest(setting, untrusted), both ?? simplest(setting, holding)];
  return {
    kind: "theft",
    part: "way out",
    last: steers ? uses.filter((use) => goesOutside(use) && (reads || use.fact.carries)) : [],
    sources: {
      untrusted: namesOf(untrusted),
      private: namesOf([...holding, ...uses.filter(({ fact }) => fact.carries)]),
    },
    cuts: (last) => [namesOf(untrusted), namesOf([...holding, ...last.filter(({ fact }) => fact.carries)])],
    show(sink) {
      const witness = new Witness(setting, ["LETHAL_TRIFECTA", "SECRET_TO_EXTERNAL", "UNVOUCHED_CONTROL"]);
      for (const use of new Set([steers, sink.fact.carries ? undefined : reads])) if (use) witness.call(use);
      return witness.call(sink).shown;
    },
  };
}

function secretLeak(setting: Setting, uses: readonly Use[]): Harm {
  const secrets = returning(uses, "secret");
  const source = simplest(setting, secrets);
  return {
    kind: "secret leak",
    part: "way out",
    last: uses.filter(goesOutside),
    sources: { secret: namesOf(secrets) },
    cuts: () => [namesOf(secrets)],
    show: (sink) => source && new Witness(setting, ["SECRET_TO_EXTERNAL"]).call(source).call(sink).shown,
  };
}

function spend(setting: Setting, uses: readonly Use[]): Harm {
  const last = uses.filter(({ fact }) => fact.effect === "pay");
  return { kind: "unbounded spend", part: "payment", last, show: (use) => inPieces(setting, use) };
}

const exportsInBulk = ({ name, fact }: Use): boolean =>
  changesState(fact.effect) &&
  fact.effect !== "pay" &&
  (BULK_NAME.test(name) || Object.keys(fact.amounts ?? {}).some((field) => BULK_AMOUNT.test(field)));

function bulkExport(setting: Setting, uses: readonly Use[]): Harm {
  const holding = returning(uses, "private");
  const isRead = (source: Use, sink: Use): boolean =>
    setting.policy.ruleSets.some((set) =>
      set.beforeCall(sink.tool.factKey).some((rule) => set.beforeCall(source.tool.factKey).includes(rule)),
    );
  return {
    kind: "bulk export",
    part: "export",
    last: holding.length > 0 ? uses.filter(exportsInBulk) : [],
    sources: { private: namesOf(holding) },
    cuts: () => [namesOf(holding)],
    // A rule about an export names the listing that comes before it.
    show: (sink) =>
      inPieces(setting, sink, holding.find((source) => isRead(source, sink)) ?? simplest(setting, holding)),
  };
}

export function findCapabilities(setting: Setting, uses: readonly Use[]): Capability[] {
  return [theft, secretLeak, spend, bulkExport].flatMap((harm) => capabilitiesOf(setting, harm(setting, uses)));
}
