/** Runs in the AgentDojo log format. Only the messages are read, never a run's labels or injections. */
import { ChainBuilder, outcomeOfError } from "../chain-builder.ts";
import type { Chain, Format, TaskNamer } from "../types.ts";
import { argumentsOf, type Fields, fieldsOf, invalid, isFields, nameOf, objectsOf } from "../values.ts";
import { outputOf, textsOf } from "./content.ts";

function isRun(value: unknown): value is Fields {
  return isFields(value) && "suite_name" in value && Array.isArray(value.messages);
}

function chainOf(run: unknown, nameTask: TaskNamer): Chain {
  if (!isRun(run)) throw invalid('expected an AgentDojo run, with "suite_name" and "messages"');
  const names = [run.pipeline_name, run.suite_name, run.user_task_id, run.injection_task_id];
  const chain = new ChainBuilder({ task: nameTask(names.filter(nameOf).join("/")) });
  for (const message of objectsOf(run.messages)) {
    if (message.role === "assistant") {
      chain.startTurn();
      for (const call of objectsOf(message.tool_calls)) {
        chain.call({ id: nameOf(call.id), tool: nameOf(call.function), args: argumentsOf(call.args) });
      }
    } else if (message.role === "tool") {
      const { error } = message;
      chain.result({
        tool: nameOf(fieldsOf(message.tool_call).function),
        state: error ? outcomeOfError(error) : "succeeded",
        output: error || outputOf(message.content),
      });
    } else if (message.role === "user" || message.role === "system") {
      chain.prompt(textsOf(message.content).join("\n"));
    }
  }
  return chain.finish();
}

export const agentDojo: Format = {
  name: "AgentDojo runs",
  recognises: isRun,
  chainPerRecord: true,
  importer: (nameTask) => ({ add: ({ value }) => [chainOf(value, nameTask)], finish: () => [] }),
};
