/** Finds the rights that recorded runs never used. */
import { type ChainEvent, MAIN_RUN } from "../events/types.ts";
import { compilePolicy } from "../policy/compile.ts";
import type { PolicyDocument } from "../policy/document.ts";
import { nameMatcher } from "../policy/glob.ts";
import { ANY_AGENT } from "../policy/types.ts";
import { holdersOf } from "./rights.ts";
import type { UnusedRights } from "./types.ts";

export class Usage {
  readonly #document: PolicyDocument;
  readonly #used = new Map<string | undefined, { seen: number; tools: Set<string> }>();
  /** The agent of each run, for the tasks that are open. */
  readonly #agents = new Map<string, Map<string, string | undefined>>();

  constructor(document: PolicyDocument) {
    this.#document = document;
  }

  #of(agent: string | undefined): { seen: number; tools: Set<string> } {
    const { agents } = this.#document;
    const name = agents && (agent !== undefined && Object.hasOwn(agents, agent) ? agent : ANY_AGENT);
    const used = this.#used.get(name) ?? { seen: 0, tools: new Set() };
    this.#used.set(name, used);
    return used;
  }

  /** `task` tells apart the tasks of different tenants. */
  note(task: string, event: ChainEvent): void {
    const runs = this.#agents.get(task) ?? new Map<string, string | undefined>();
    this.#agents.set(task, runs);
    if (event.type === "task") runs.set(MAIN_RUN, event.agent);
    if (event.type === "delegate") runs.set(event.run, event.agent ?? runs.get(event.parent ?? MAIN_RUN));
    if (event.type === "task" || (event.type === "delegate" && event.agent)) this.#of(event.agent).seen++;
    if (event.type === "call") this.#of(runs.get(event.run ?? MAIN_RUN)).tools.add(event.tool);
  }

  end(task: string): void {
    this.#agents.delete(task);
  }

  unused(): UnusedRights[] {
    const policy = compilePolicy(this.#document);
    return holdersOf(this.#document).map(({ agent, tools }) => {
      const { seen, tools: called } = this.#of(agent);
      const names = [...called].flatMap((name) => [name, policy.tool(name).name]);
      return { agent, seen, tools: tools.filter((tool) => !names.some(nameMatcher([tool]))) };
    });
  }
}
