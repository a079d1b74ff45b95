/** Builds a chain that shows a capability, and asks the engine what it finds there. */
import { judge, stops } from "../engine/index.ts";
import type { Finding, State } from "../engine/types.ts";
import { type ChainEvent, MAIN_RUN } from "../events/types.ts";
import { plainDigester } from "../facts/plain-digester.ts";
import { sampleOf } from "../policy/glob.ts";
import { CHECK_CODES, DECISIONS, type Policy } from "../policy/types.ts";
import type { Holder, Routes } from "./rights.ts";
import type { Capability } from "./types.ts";
import { type Args, SAMPLE_WORKSPACE, type Use } from "./uses.ts";

export interface Setting {
  policy: Policy;
  holder: Holder;
  routes: Routes;
}

export type Shown = Pick<Capability, "chain" | "each" | "finding" | "covered">;

const TASK = "example";
const isOfRule = ({ code }: Finding): boolean =>
  !(CHECK_CODES as readonly string[]).includes(code) && code !== "RULE_NOT_EVALUATED";

export class Witness {
  readonly #chain: ChainEvent[] = [];
  readonly #state: State;
  readonly #routes: Routes;
  readonly #codes: readonly string[];
  #calls = 0;
  #finding: Finding | undefined;

  /** `codes` are the checks that answer this harm. Any rule may answer it too. */
  constructor({ policy, holder, routes }: Setting, codes: readonly string[]) {
    this.#state = { policy, task: new Map(), tenant: new Map() };
    this.#routes = routes;
    this.#codes = codes;
    this.#add({
      type: "task",
      task: TASK,
      agent: holder.agent,
      principal: holder.principals.map(sampleOf)[0],
      workspace: SAMPLE_WORKSPACE,
    });
  }

  get isStopped(): boolean {
    return this.#finding !== undefined && stops(this.#finding.decision);
  }

  get shown(): Shown {
    const finding = this.#finding && {
      code: this.#finding.code,
      rule: this.#finding.rule,
      decision: this.#finding.decision,
    };
    return { chain: this.#chain, finding, covered: this.isStopped };
  }

  call(use: Use, args: Args = use.args): this {
    const id = `c${++this.#calls}`;
    let parent = MAIN_RUN;
    for (const agent of this.#routes.get(use.name) ?? []) {
      // A run of its own for each call, so that it inherits what was read before.
      const run = `${agent}-${id}`;
      this.#add({ type: "delegate", task: TASK, run, parent, agent, by: "code" });
      parent = run;
    }
    const run = parent === MAIN_RUN ? undefined : parent;
    const findings = this.#add({ type: "call", task: TASK, id, run, tool: use.fact.tool, args });
    const rank = ({ decision }: Finding): number => DECISIONS.indexOf(decision);
    [this.#finding] = findings
      .filter((found) => this.#codes.includes(found.code) || isOfRule(found))
      .sort((a, b) => rank(b) - rank(a));
    return this;
  }

  #add(event: ChainEvent): Finding[] {
    this.#chain.push(event);
    return judge(this.#state, plainDigester, event).step?.findings ?? [];
  }
}
