/** Derives recorded decisions again, from the recorded facts and under the recorded policy. */
import { isDeepStrictEqual } from "node:util";
import { withAdvice } from "../advisor/finding.ts";
import { decide, fold, type Step, stops, type Table } from "../engine/index.ts";
import type { EventEntry } from "../guard/scene.ts";
import type { Entry } from "../ledger/types.ts";
import type { Policy } from "../policy/types.ts";

/** Rows as JSON can carry them: `null` says that there is no such row. */
export type RowList = [key: string, row: unknown][];

const MAX_PROBLEMS = 20;

export class Tally {
  records = 0;
  decisions = 0;
  attested = 0;
  attestedRules = new Set<string>();
  problems: string[] = [];

  note(problem: string): void {
    if (this.problems.length < MAX_PROBLEMS) this.problems.push(problem);
  }
}

export function applyRows(table: Table, rows: RowList): void {
  for (const [key, row] of rows) {
    if (row === null) table.delete(key);
    else table.set(key, row);
  }
}

/** Whatever the order of the fields. */
export function isSameJson(own: string, text: string): boolean {
  if (own === text) return true;
  try {
    return isDeepStrictEqual(JSON.parse(own), JSON.parse(text));
  } catch {
    return false;
  }
}

export class TaskReplay {
  readonly rows = new Map<string, unknown>();
  /** The latest status of each request for approval. */
  readonly approvals = new Map<string, string>();
  /** Approved, and not yet spent. */
  readonly #usable = new Set<string>();

  /** Applies one record, and notes in `tally` what is wrong with it. */
  apply(entry: Entry, policy: Policy | undefined, tenant: Table, tally: Tally, place: () => string): void {
    tally.records++;
    if (entry.kind === "approval") {
      this.approvals.set(entry.id, entry.status);
      if (entry.status === "approved") this.#usable.add(entry.id);
      else if (entry.status !== "used") this.#usable.delete(entry.id);
    }
    if (entry.kind !== "event") return;
    const problem = policy
      ? this.#derive(entry, policy, tenant, tally)
      : `its policy ${entry.policy} is missing or changed`;
    if (problem) tally.note(`${place()}: ${problem}`);
  }

  #derive(entry: EventEntry, policy: Policy, tenant: Table, tally: Tally): string | undefined {
    const state = { policy, task: this.rows, tenant, live: true };
    const derived = decide(state, entry.fact, { recorded: entry.step });
    fold(state, entry.fact, entry.step);
    if (derived) tally.decisions++;
    tally.attested += derived?.attested?.length ?? 0;
    for (const { rule, attested } of derived?.findings ?? []) if (attested) tally.attestedRules.add(rule);
    if (verdictOf(derived) !== verdictOf(entry.step)) {
      return `it records ${verdictOf(entry.step)}, but its facts give ${verdictOf(derived)}`;
    }
    return this.#checkLeave(entry);
  }

  /** A call that was stopped may run only by an approval, under monitoring, or because it had already run. */
  #checkLeave({ fact, step, advice, approved, monitored, ran }: EventEntry): string | undefined {
    if (approved && !this.#usable.delete(approved.id))
      return `it uses the approval ${approved.id}, which was not open to it`;
    if (fact.type !== "call" || fact.state === "denied" || monitored || ran) return undefined;
    const standing = (step && withAdvice(step, advice))?.findings.find(
      ({ decision, key }) => stops(decision) && (decision === "block" || !approved?.lifted.includes(key)),
    );
    return standing && `the call was authorized although ${standing.code} stopped it`;
  }
}

function verdictOf(step: Step | undefined): string {
  if (!step) return "no decision";
  if (step.findings.length + step.codes.length === 0) return step.decision;
  return `${step.decision} (${step.codes.join(", ")}; findings ${step.findings.map(({ key }) => key).join(", ")})`;
}
