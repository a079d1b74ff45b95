/** Turns a stream of events into judged chains. Pure, so that it also runs in a browser. */
import type { Table } from "../engine/types.ts";
import { ChainbrakeError } from "../errors.ts";
import type { ChainEvent } from "../events/types.ts";
import type { Policy } from "../policy/types.ts";
import type { TraceItem } from "../traces/index.ts";
import { ChainBuilder, placeOf } from "./chain-builder.ts";
import { Sequencer } from "./sequencer.ts";
import type { AnalyzerOptions, Chain, Located, Source } from "./types.ts";

/** So many ended tasks stay open for a later file to continue. A continuation of an older one is `incomplete`. */
export const MAX_TASKS_AJAR = 256;

/** What is remembered of a task, to recognise it in a later input. */
interface Trail {
  tenant: string;
  source: Source;
  declared: boolean;
  firstCall?: string;
  /** Set while it can be continued. */
  task?: OpenTask;
}

interface OpenTask {
  builder: ChainBuilder;
  sequencer: Sequencer;
  trail: Trail;
  /** The same id in an earlier input, which this task could not be joined to. */
  earlier?: Trail;
  slot: Slot;
}

/** A chain's place in the output, in order of first appearance. */
interface Slot {
  chain?: Chain;
  next?: Slot;
}

interface Tenant {
  rows: Table;
  tasks: Map<string, OpenTask>;
}

export class Analyzer {
  readonly #policy: Policy;
  readonly #options: AnalyzerOptions;
  readonly #tenants = new Map<string, Tenant>();
  readonly #trails = new Map<string, Trail[]>();
  readonly #ajar = new Set<OpenTask>();
  #delivered: Slot = {};
  #last: Slot = this.#delivered;

  constructor(policy: Policy, options: AnalyzerOptions = {}) {
    this.#policy = policy;
    this.#options = options;
  }

  /** Takes the next items of an input, and returns the chains that are now whole. */
  push(source: Source, items: readonly TraceItem[]): Chain[] {
    for (const item of items) {
      if (item.kind === "end") this.#end(item.tenant, item.task, source.followed === true && !item.whole);
      else this.#add(item.tenant, { event: item.event, source, line: item.line });
    }
    return this.#deliver();
  }

  /** Ends the input, and returns the remaining chains. */
  finish(): Chain[] {
    for (const task of this.#ajar) this.#close(task);
    for (const { tasks } of this.#tenants.values()) {
      for (const task of tasks.values()) this.#close(task);
      tasks.clear();
    }
    return this.#deliver();
  }

  #add(tenant: string, item: Located): void {
    const { event } = item;
    const task = this.#tenant(tenant).tasks.get(event.task) ?? this.#open(tenant, item);
    if (event.type === "call" && task.trail.firstCall === undefined) {
      task.trail.firstCall = event.id;
      // Ids are unique within a task, so one that starts over is another task of the same name.
      if (task.trail.declared && task.earlier?.firstCall === event.id) task.builder.missingStep = undefined;
    }
    task.sequencer.add(item);
  }

  #tenant(name: string): Tenant {
    let tenant = this.#tenants.get(name);
    if (!tenant) {
      tenant = { rows: new Map(), tasks: new Map() };
      this.#tenants.set(name, tenant);
    }
    return tenant;
  }

  #open(tenant: string, item: Located): OpenTask {
    const declared = item.event.type === "task";
    // Without its `task` event, a file does not say whose task it continues.
    const namesakes = (this.#trails.get(item.event.task) ?? []).filter(
      (trail) => trail.source !== item.source && (!declared || !trail.declared || trail.tenant === tenant),
    );
    const earlier = namesakes.at(-1);
    if (declared && earlier && !earlier.declared) {
      throw new ChainbrakeError(
        "INVALID_USAGE",
        `${placeOf(item)}: task ${item.event.task} begins here, but ${earlier.source.name} came first and holds ` +
          "later events of it; give the files oldest first",
      );
    }
    const continued = !declared && namesakes.length === 1 ? earlier?.task : undefined;
    if (continued) this.#ajar.delete(continued);
    const task = continued ?? this.#begin(tenant, item, earlier);
    this.#tenant(tenant).tasks.set(item.event.task, task);
    return task;
  }

  #begin(tenant: string, item: Located, earlier: Trail | undefined): OpenTask {
    const builder = new ChainBuilder(
      { policy: this.#policy, task: new Map(), tenant: this.#tenant(tenant).rows },
      item,
      this.#options.journal,
    );
    if (earlier?.firstCall !== undefined || (earlier && item.event.type !== "task")) {
      builder.missingStep = `the part of this task in ${earlier.source.name}`;
    }
    const slot: Slot = {};
    this.#last = this.#last.next = slot;
    const trail = { tenant, source: item.source, declared: item.event.type === "task" || earlier?.declared === true };
    return { builder, sequencer: new Sequencer(builder), trail, earlier, slot };
  }

  #end(tenant: string, id: string, mayGoOn: boolean): void {
    const { tasks } = this.#tenant(tenant);
    const task = tasks.get(id);
    if (!task) return;
    tasks.delete(id);
    if (!mayGoOn) {
      this.#close(task);
      return;
    }
    const others = (this.#trails.get(id) ?? []).filter((trail) => trail.tenant !== task.trail.tenant);
    this.#trails.set(id, [...others, task.trail]);
    task.trail.task = task;
    this.#ajar.add(task);
    for (const oldest of this.#ajar) {
      if (this.#ajar.size <= MAX_TASKS_AJAR) break;
      this.#close(oldest);
    }
  }

  #close(task: OpenTask): void {
    this.#ajar.delete(task);
    task.trail.task = undefined;
    task.sequencer.flush();
    task.slot.chain = task.builder.finish();
  }

  #deliver(): Chain[] {
    const chains: Chain[] = [];
    for (let slot = this.#delivered.next; slot?.chain; slot = slot.next) {
      chains.push(slot.chain);
      slot.chain = this.#delivered.next = undefined;
      this.#delivered = slot;
    }
    return chains;
  }
}

/** Judges events that are already in memory. A task belongs to the tenant that last declared its id. */
export function analyzeEvents(
  policy: Policy,
  events: readonly ChainEvent[],
  name = "events",
  options?: AnalyzerOptions,
): Chain[] {
  const tenants = new Map<string, string>();
  const items = events.map((event): TraceItem => {
    if (event.type === "task") tenants.set(event.task, event.tenant ?? "");
    return { kind: "event", tenant: tenants.get(event.task) ?? "", event };
  });
  const analyzer = new Analyzer(policy, options);
  return [...analyzer.push({ name }, items), ...analyzer.finish()];
}
