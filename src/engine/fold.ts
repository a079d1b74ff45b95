/** Applies one fact to the state. */
import { MAIN_RUN } from "../events/types.ts";
import type { Fact, PromptFact, TaskFact } from "../facts/types.ts";
import { advance, foldCall, foldResult } from "./fold-call.ts";
import { grant, keepStanding } from "./grants.ts";
import { CLEAN, type Origin } from "./lineage.ts";
import { notePrompt } from "./provenance.ts";
import { taskOnRecord } from "./records.ts";
import { delegate, learn, mainRun, saveRun } from "./runs.ts";
import type { Cause, State, Step } from "./types.ts";

const PROMPT: Origin = { step: "prompt", evidence: "observed" };

function foldPrompt(state: State, prompt: PromptFact): void {
  notePrompt(state, prompt, PROMPT);
  if (!prompt.foreign) return;
  const cause: Cause = { ...PROMPT, fact: "untrusted" };
  const unknownAuthor = prompt.foreign.author === undefined ? cause : undefined;
  learn(state, prompt.run, { seen: { untrusted: cause, foreign: cause, unknownAuthor } });
}

/** A task is declared once. Declaring it again resets nothing and widens nothing. */
function foldTask(state: State, { prompt, ...task }: TaskFact): void {
  if (!taskOnRecord(state)) {
    state.task.set("task", task);
    if (!state.task.get(`run:${MAIN_RUN}`)) saveRun(state, mainRun(CLEAN));
  }
  if (prompt) foldPrompt(state, prompt);
}

export function fold(state: State, fact: Fact, step?: Step): void {
  switch (fact.type) {
    case "task":
      foldTask(state, fact);
      keepStanding(state, step);
      break;
    case "prompt":
      foldPrompt(state, fact);
      keepStanding(state, step);
      break;
    case "delegate":
      delegate(state, fact);
      break;
    case "call":
      foldCall(state, fact, step);
      break;
    case "result":
      foldResult(state, fact);
      break;
    case "checkpoint":
      advance(state, fact);
      break;
    case "grant":
      grant(state, fact);
      break;
  }
}
