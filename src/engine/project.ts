/** Turns an event into a fact. Payloads stop here. */
import { type ChainEvent, MAIN_RUN } from "../events/types.ts";
import { projectCall } from "../facts/call.ts";
import type { Projector } from "../facts/projector.ts";
import { projectResult } from "../facts/result.ts";
import type { DelegateFact, Digester, Fact } from "../facts/types.ts";
import { projectPrompt } from "../facts/user-words.ts";
import { placesRead } from "./fold-call.ts";
import { withIntent } from "./intents.ts";
import { callOnRecord, taskOnRecord } from "./records.ts";
import { followRoutes } from "./routes.ts";
import { checkDelegation } from "./runs.ts";
import type { Payload, State } from "./types.ts";

export function project(state: State, digester: Digester, event: ChainEvent): Fact {
  const projector: Projector = { policy: state.policy, digester, task: taskOnRecord(state) };
  switch (event.type) {
    case "task": {
      const { prompt, author, ...declared } = event;
      const task = withIntent(state.policy, declared);
      if (prompt === undefined && author === undefined) return task;
      return { ...task, prompt: projectPrompt({ ...projector, task }, MAIN_RUN, prompt ?? "", author) };
    }
    case "prompt":
      return projectPrompt(projector, event.run ?? MAIN_RUN, event.text, event.author);
    case "delegate": {
      const { run, parent = MAIN_RUN, agent, tools, by = "model" } = event;
      const fact: DelegateFact = { type: "delegate", run, parent, agent, tools, by };
      checkDelegation(state, fact);
      return fact;
    }
    case "call":
      return followRoutes(state, projectCall(projector, event));
    case "result": {
      const call = callOnRecord(state, event.id);
      const tainted = call !== undefined && placesRead(state, call).untrusted !== undefined;
      return projectResult(projector, event, call && { result: call.result, hosts: call.hosts, tainted });
    }
    case "checkpoint":
      return { type: "checkpoint", id: event.id, run: event.run ?? MAIN_RUN, seq: event.seq, step: event.step };
  }
}

export function payloadOf(event: ChainEvent): Payload {
  if (event.type === "call") return { args: event.args ?? undefined };
  if (event.type === "task") return { input: event.prompt ?? "" };
  if (event.type === "prompt") return { input: event.text };
  return event.type === "delegate" ? {} : { output: event.output };
}
