/** Makes events from recorded facts. The ledger keeps no payloads, so stand-ins take their place. */
import type { Step } from "../engine/types.ts";
import { type CallEvent, type ChainEvent, MAIN_RUN } from "../events/types.ts";
import { labelCall } from "../facts/labels.ts";
import { plainDigester } from "../facts/plain-digester.ts";
import type { CallFact, Destination, PromptFact, ResultFact } from "../facts/types.ts";
import type { EventEntry } from "../guard/scene.ts";
import { Catalogue } from "../policy/catalogue.ts";
import { compilePolicy, type Policy, type PolicyDocument, type ToolLabels } from "../policy/index.ts";
import { type Args, OUTSIDE_URL, type Use, usesOf, withValues } from "../reach/uses.ts";

const TEXT = "stand-in text";
const OUTSIDER = "author@outside.invalid";

type Judged = NonNullable<Step["destinations"]>[number];

const oneOrAll = <Value>(values: Value[]): Value | Value[] => (values.length === 1 ? (values[0] as Value) : values);

const traitsOf = ({ effect, result, carries, destinations }: CallFact): unknown[] => [
  effect,
  `${result.returns}`,
  carries === undefined,
  destinations.length === 0,
];

/** A pack finds destinations within a URL or a command, so the recorded host goes where the sample has its own. */
function aimedAt(args: Args, destination: Destination | undefined): Args {
  if (destination?.kind !== "url") return args;
  const aim = (value: unknown): string => String(value).replace(OUTSIDE_URL, () => `https://${destination.shown}/`);
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, aim(value)]));
}

/** The call's images, and those of its links that a finding was about. The others were vouched for. */
function linksIn({ destinations, links = [] }: CallFact, step: Step | undefined): string[] {
  const found = links.filter(({ key }) => step?.findings.some((finding) => finding.key === `UNVOUCHED_LINK:${key}`));
  return [
    ...destinations.filter(({ image }) => image).map(({ shown }) => `![](https://${shown}/image)`),
    ...found.map(({ shown }) => `https://${shown}/link`),
  ];
}

export class StandIns {
  readonly #task: string;
  readonly #policy: Policy;
  readonly #catalogue: Catalogue;
  readonly #entries: readonly EventEntry[];
  /** Every destination of the task, with who chose it. */
  readonly #destinations: Judged[];
  /** The destinations that are known in clear, by their keys. */
  readonly #names = new Map<string, string>();
  readonly #calls = new Map<string, CallFact>();
  readonly #numbers = new Map<string, number>();

  constructor(task: string, document: PolicyDocument, entries: readonly EventEntry[]) {
    this.#task = task;
    this.#policy = compilePolicy(document);
    this.#catalogue = new Catalogue(document.tools);
    this.#entries = entries;
    this.#destinations = entries.flatMap(({ step }) => step?.destinations ?? []);
    for (const { fact } of entries) {
      if (fact.type === "call") for (const { key, shown } of fact.destinations) this.#names.set(key, shown);
    }
  }

  events(): ChainEvent[] {
    return this.#entries.flatMap((entry) => this.#eventOf(entry) ?? []);
  }

  #eventOf({ fact, step }: EventEntry): ChainEvent | undefined {
    const task = this.#task;
    switch (fact.type) {
      case "task": {
        const { type, prompt, intentDestinations: _, ...declared } = fact;
        const { text, author } = this.#words(prompt);
        return { type, ...declared, task, prompt: text, author };
      }
      case "prompt":
        return { type: "prompt", task, run: fact.run, ...this.#words(fact) };
      case "call":
        return this.#call(fact, step);
      case "result":
        return { type: "result", task, id: fact.id, state: fact.state, output: this.#output(fact) };
      case "grant":
        return undefined;
      default:
        return { ...fact, task };
    }
  }

  #words(prompt: PromptFact | undefined): { text: string; author?: string } {
    const { words = [], foreign } = prompt ?? {};
    if (foreign && words.length === 0) return { text: TEXT, author: this.#names.get(foreign.author ?? "") ?? OUTSIDER };
    const named = this.#destinations.filter(({ standing }) => standing === "user").map(({ shown }) => shown);
    return { text: [TEXT, ...new Set(named), ...(foreign ? ["\n> quoted text"] : [])].join(" ") };
  }

  /** Equal digests get equal stand-ins, so that a repeat is still a repeat. */
  #standIn(digest: string): string {
    if (!this.#numbers.has(digest)) this.#numbers.set(digest, this.#numbers.size + 1);
    return `stand-in-${this.#numbers.get(digest)}`;
  }

  /** The sample arguments under which the tool's labels are most like the recorded ones. */
  #sample(call: CallFact): { args: Args; labels: ToolLabels } {
    const { tool: name, effect, result, destinations } = call;
    const tool = this.#policy.tool(name);
    const wanted = traitsOf(call);
    const likeness = ({ fact }: Use): number => traitsOf(fact).filter((trait, at) => trait === wanted[at]).length;
    const uses = usesOf(this.#policy, name, this.#catalogue.find(name));
    const args = uses.sort((a, b) => likeness(b) - likeness(a))[0]?.args ?? {};
    if (tool.interpret) return { args: aimedAt(args, destinations[0]), labels: { effect, result } };
    const projector = { policy: this.#policy, digester: plainDigester, task: undefined };
    return labelCall(projector, tool, { type: "call", task: this.#task, id: "", tool: name, args });
  }

  #args(call: CallFact, judged: Step | undefined): Args {
    const { args: sample, labels } = this.#sample(call);
    const named = call.destinations.filter(({ image }) => !image).map(({ shown }) => shown);
    const text = [this.#standIn(call.repeatable ?? call.request), ...linksIn(call, judged)].join(" ");
    let args = withValues(sample, [labels.content?.[0] ?? "text"], text);
    args = withValues(args, labels.to?.slice(0, 1), oneOrAll(named));
    for (const { argument, key } of call.controls ?? []) {
      args = withValues(args, [argument], this.#names.get(key) ?? this.#standIn(key));
    }
    for (const [name, ids] of Object.entries(call.ids ?? {})) args = withValues(args, [name], oneOrAll(ids));
    for (const [name, amount] of Object.entries(call.amounts ?? {})) args = withValues(args, [name], amount);
    args = withValues(args, call.invalidAmounts, TEXT);
    const { keyed } = call;
    return keyed && labels.idempotencyKey ? withValues(args, [labels.idempotencyKey], this.#standIn(keyed)) : args;
  }

  #call(call: CallFact, judged: Step | undefined): CallEvent {
    const { id, run, tool, seq, after, turn, step, state, at } = call;
    this.#calls.set(id, call);
    return {
      type: "call",
      task: this.#task,
      id,
      run: run === MAIN_RUN ? undefined : run,
      tool,
      args: call.unrecorded ? null : this.#args(call, judged),
      ...{ seq, after, turn, step, state },
      at: at === undefined ? undefined : new Date(at).toISOString(),
    };
  }

  #output({ id, empty, inferred, outsiders, unknownAuthor, readers = [], vouches = [] }: ResultFact): unknown {
    const labels = this.#calls.get(id)?.result;
    if (empty) return null;
    if (inferred || !labels) return undefined;
    const known = (keys: string[]): string[] => keys.flatMap((key) => this.#names.get(key) ?? []);
    const authors = outsiders?.map((key) => this.#names.get(key) ?? OUTSIDER) ?? this.#policy.internal.slice(0, 1);
    const fields = [
      [labels.vouches, known(vouches)],
      [labels.readers, known(readers)],
      [labels.author, unknownAuthor ? [] : authors],
    ] as const;
    return fields.reduce<Args>(
      (item, [names, values]) => (values.length > 0 ? withValues(item, names?.slice(0, 1), oneOrAll(values)) : item),
      { text: TEXT },
    );
  }
}
