/** Saved conversations: OpenAI chat messages and Responses items, and Anthropic messages. */
import { ChainBuilder } from "../chain-builder.ts";
import type { Chain, Format, Importer, TaskNamer } from "../types.ts";
import { type Fields, fieldsOf, invalid, isFields, nameOf, wordOf } from "../values.ts";
import { addMessage, isMessage, messageOf } from "./message.ts";

/** The messages of a conversation or of a request, its system prompt first. */
export function messagesOf(value: unknown): unknown[] | undefined {
  const { messages, traj, input, system, instructions, model } = fieldsOf(value);
  const asked = typeof input === "string" && model !== undefined ? [{ role: "user", content: input }] : input;
  const list = Array.isArray(value) ? value : (messages ?? traj ?? asked);
  if (!Array.isArray(list)) return undefined;
  const content = system ?? instructions;
  return content ? [{ role: "system", content }, ...list] : list;
}

export function checkedMessage(value: unknown): Fields {
  if (!isFields(value) || !isMessage(value)) throw invalid('expected a message, with a "role"');
  return value;
}

function nameOfConversation({ id, conversation_id, session_id, task_id, trial }: Fields): string | undefined {
  const name = nameOf(id ?? conversation_id ?? session_id ?? task_id);
  return name !== undefined && nameOf(trial) !== undefined ? `${name}/${nameOf(trial)}` : name;
}

function importer(nameTask: TaskNamer): Importer {
  /** Messages that stand alone form one conversation for each list that holds them. */
  let loose: { chain: ChainBuilder; list: number | undefined } | undefined;

  function finish(): Chain[] {
    const chains = loose ? [loose.chain.finish()] : [];
    loose = undefined;
    return chains;
  }

  return {
    finish,
    add({ value, list }) {
      const messages = messagesOf(value);
      if (isMessage(value) || !messages) {
        const chains = loose?.list === list ? [] : finish();
        loose ??= { chain: new ChainBuilder({ task: nameTask() }), list };
        addMessage(loose.chain, messageOf(checkedMessage(value)));
        return chains;
      }
      const chain = new ChainBuilder({ task: nameTask(nameOfConversation(fieldsOf(value))) });
      for (const message of messages) addMessage(chain, messageOf(checkedMessage(message)));
      return [...finish(), chain.finish()];
    },
  };
}

export const chat: Format = {
  name: "OpenAI chat messages or Responses items, and Anthropic messages",
  recognises(value) {
    const first = fieldsOf(messagesOf(value)?.[0] ?? value);
    // A list of staff has roles too.
    const hasSpeaker = /^(?:system|developer|user|assistant|tool|function)$/.test(wordOf(first.role));
    const speaks = hasSpeaker && ["content", "parts", "tool_calls", "function_call"].some((key) => key in first);
    return speaks || (isMessage(first) && "call_id" in first);
  },
  importer,
};
