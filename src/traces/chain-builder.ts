import { type CallEvent, MAIN_RUN, type Outcome, type TaskEvent } from "../events/types.ts";
import type { Chain } from "./types.ts";
import { distinctNames, type Fields, invalid } from "./values.ts";

export interface RecordedCall {
  id?: string | undefined;
  tool: string | undefined;
  args: Fields | null;
  at?: string | undefined;
}

export interface RecordedResult {
  id?: string | undefined;
  tool?: string | undefined;
  state: Outcome;
  output?: unknown;
}

const TIME_OUT = /\btimed?[ _-]?out|timeout|deadline[ _]?exceeded/i;

/** An error that the tool returned had no effect; after a time-out nobody knows. */
export function outcomeOfError(error: unknown): Outcome {
  const text = typeof error === "string" ? error : (JSON.stringify(error) ?? "");
  return TIME_OUT.test(text) ? "unobserved" : "failed";
}

/** The calls that one run proposed together. */
interface Turn {
  name: string;
  hasResults?: boolean;
  /** Those that wait for a result, by their id in the record; "" stands for none. */
  byId: Map<string, Set<CallEvent>>;
  waiting: Map<CallEvent, string>;
}

/** Builds one task's events from a record of prompts, turns of calls, and results. */
export class ChainBuilder {
  readonly #task: TaskEvent;
  readonly #events: Chain;
  readonly #distinctId = distinctNames();
  readonly #latestTurn = new Map<string, Turn>();
  readonly #turnOfId = new Map<string, Turn>();
  readonly #unanswered = new Set<CallEvent>();
  #turns = 0;
  #calls = 0;

  constructor(task: Omit<TaskEvent, "type">) {
    this.#task = { type: "task", ...task };
    this.#events = [this.#task];
  }

  /** The user's own words. */
  prompt(text: string): void {
    if (text.trim() === "") return;
    if (this.#events.length === 1 && this.#task.prompt === undefined) this.#task.prompt = text;
    else this.#events.push({ type: "prompt", task: this.#task.task, text });
  }

  delegate(run: string, parent: string): void {
    this.#events.push({ type: "delegate", task: this.#task.task, run, parent });
  }

  /** The run's next calls will have seen the results so far. */
  startTurn(run = MAIN_RUN): void {
    this.#latestTurn.delete(run);
  }

  turnHasResults(run = MAIN_RUN): boolean {
    return this.#latestTurn.get(run)?.hasResults ?? false;
  }

  /** Adds a call to the run's current turn, and returns its id in the chain. */
  call({ id = "", tool, args, at }: RecordedCall, run = MAIN_RUN): string {
    if (tool === undefined) throw invalid(`tool call ${this.#calls + 1} of ${this.#task.task} names no tool`);
    const turn = this.#latestTurn.get(run) ?? { name: `turn-${++this.#turns}`, byId: new Map(), waiting: new Map() };
    this.#calls++;
    const event: CallEvent = {
      type: "call",
      task: this.#task.task,
      id: this.#distinctId(id || `call-${this.#calls}`),
      tool,
      args,
      turn: turn.name,
      state: "submitted",
    };
    if (run !== MAIN_RUN) event.run = run;
    if (at !== undefined) event.at = at;
    turn.byId.set(id, (turn.byId.get(id) ?? new Set()).add(event));
    turn.waiting.set(event, id);
    this.#latestTurn.set(run, turn);
    if (id) this.#turnOfId.set(id, turn);
    this.#unanswered.add(event);
    this.#events.push(event);
    return event.id;
  }

  /** A result that matches no call keeps an id of its own, so that the chain shows as incomplete. */
  result(result: RecordedResult, run = MAIN_RUN): void {
    const id = this.#takeCall(result, run)?.id ?? this.#distinctId(result.id ?? "result-without-call");
    const { state, output } = result;
    this.#events.push({ type: "result", task: this.#task.task, id, state, ...(output !== undefined && { output }) });
  }

  finish(): Chain {
    for (const { task, id } of this.#unanswered) this.#events.push({ type: "result", task, id, state: "unobserved" });
    return this.#events;
  }

  /** By id, in the latest turn that used it; where ids repeat or are missing, by order within the turn. */
  #takeCall({ id, tool }: RecordedResult, run: string): CallEvent | undefined {
    const named = id === undefined ? undefined : this.#turnOfId.get(id);
    const turn = named ?? this.#latestTurn.get(run);
    if (!turn) return undefined;
    const candidates = id === undefined ? turn.waiting.keys() : turn.byId.get(named ? id : "")?.values();
    const call = candidates?.find(
      (each) => tool === undefined || each.tool === tool || (named && turn.byId.get(id as string)?.size === 1),
    );
    if (!call) return undefined;
    turn.byId.get(turn.waiting.get(call) as string)?.delete(call);
    turn.waiting.delete(call);
    turn.hasResults = true;
    this.#unanswered.delete(call);
    return call;
  }
}
