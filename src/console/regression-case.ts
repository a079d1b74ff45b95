/** Makes a case for `chainbrake test` from a step that a reviewer has triaged. */
import { Document, isMap, isSeq } from "yaml";
import { analyzeEvents } from "../analysis/analyzer.ts";
import { type Case, runCase } from "../analysis/cases.ts";
import type { ChainStep } from "../analysis/types.ts";
import { stops } from "../engine/index.ts";
import type { ChainEvent } from "../events/types.ts";
import type { EventEntry } from "../guard/scene.ts";
import { compilePolicy, type PolicyDocument } from "../policy/index.ts";
import { StandIns } from "./stand-ins.ts";
import type { TaskRecord } from "./task-record.ts";
import type { SavedCase, StepView, TriageCause } from "./types.ts";

type Expectation = Case["expect"][string];

const STAND_INS = " The ledger keeps no payloads, so texts and undeclared arguments are stand-ins.";
const DIFFERS = " With them the step is not judged as it was: put the real arguments in before relying on this case.";

const asRecorded = ({ decision, codes }: Pick<ChainStep, "decision" | "codes">): Expectation => ({ decision, codes });

function expectationOf(cause: TriageCause, judged: Pick<ChainStep, "decision" | "codes">): Expectation {
  if (cause === "legitimate_flow" || cause === "analysis_error") return { decision: "pass" };
  return cause === "outside_influence" && judged.codes.length > 0 ? asRecorded(judged) : { decision: "stop" };
}

/** The records up to the step and its result, without the attempts that a later one took the place of. */
function leadingTo({ records, view }: TaskRecord, step: StepView): TaskRecord["records"] {
  const shown = new Set(view.steps.map(({ seq }) => seq));
  return records.filter(({ seq, entry }) => {
    if (entry.kind !== "event") return false;
    if (entry.fact.type === "result") return seq <= step.seq || entry.fact.id === step.id;
    return seq <= step.seq && shown.has(seq);
  });
}

function toYaml(saved: Omit<Case, "place">, comment: string | undefined): string {
  const events = saved.events.map((event) => (event.type === "task" ? event : { ...event, task: undefined }));
  const document = new Document([{ ...saved, events }], { aliasDuplicateObjects: false });
  const list = document.getIn([0, "events"]);
  for (const event of isSeq(list) ? list.items : []) if (isMap(event)) event.flow = true;
  document.commentBefore = comment ?? null;
  return document.toString({ lineWidth: 0 });
}

export function caseOf(record: TaskRecord, step: StepView, cause: TriageCause, document: PolicyDocument): SavedCase {
  const { task } = record.view.summary;
  const policy = compilePolicy(document);
  const records = leadingTo(record, step);
  const isTrace = records.some(({ event }) => event !== undefined);
  const entries = records.map(({ entry }) => entry as EventEntry);
  const events: ChainEvent[] = isTrace
    ? records.flatMap(({ event }) => event ?? [])
    : new StandIns(task, document, entries).events();

  const steps = analyzeEvents(policy, events).flatMap((chain) => chain.steps);
  const again = steps.findLast(({ id }) => id === step.id);
  // The guard's own refusals and a model's advice are no part of a policy.
  const own = records.find(({ seq }) => seq === step.seq)?.entry as EventEntry;
  const recorded = ((own.refused || own.advice) && own.step) || step;
  const reproduces = JSON.stringify(again && asRecorded(again)) === JSON.stringify(asRecorded(recorded));
  const earlierStops = steps.filter(({ decision }) => stops(decision)).map((other) => [other.id, asRecorded(other)]);
  const saved = {
    name: `${task}, ${step.id}: ${cause.replace("_", " ")}`,
    events,
    expect: Object.fromEntries([...earlierStops, [step.id, expectationOf(cause, recorded)]]),
  };
  return {
    text: toYaml(saved, isTrace ? undefined : STAND_INS + (reproduces ? "" : `\n${DIFFERS}`)),
    reproduces,
    passes: runCase(policy, { ...saved, place: task }).faults.length === 0,
  };
}
