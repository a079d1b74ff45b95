/** Logs of `{request, response}` pairs from a model's API. Each request repeats the conversation so far. */
import { ChainBuilder } from "../chain-builder.ts";
import type { Chain, Format, Importer, TaskNamer } from "../types.ts";
import { decoded, type Fields, fieldsOf, invalid, isFields, objectsOf, wordOf } from "../values.ts";
import { checkedMessage, messagesOf } from "./chat.ts";
import { addMessage, type Message, messageOf } from "./message.ts";

/** Conversations as a tree of messages, whose leaves are their ends. */
interface Branch {
  message?: Message;
  previous?: Branch;
  next: Map<string, Branch>;
}

function bodyOf(side: unknown): unknown {
  const { body, body_raw } = fieldsOf(side);
  return decoded(body ?? body_raw ?? side);
}

/** The reply that a stream of server-sent events adds up to, as far as tools go. */
function streamedReply(stream: string): Fields[] {
  const parts = new Map<unknown, Fields>();
  const append = (index: unknown, piece: unknown): void => {
    const part = parts.get(index);
    if (part && typeof piece === "string" && piece !== "") part.arguments = `${wordOf(part.arguments)}${piece}`;
  };
  for (const line of stream.split("\n")) {
    const event = fieldsOf(line.startsWith("data:") && decoded(line.slice("data:".length)));
    if (event.type === "response.completed") return objectsOf(fieldsOf(event.response).output);
    if (isFields(event.content_block)) parts.set(event.index, event.content_block);
    append(event.index, fieldsOf(event.delta).partial_json);
    for (const call of objectsOf(fieldsOf(objectsOf(event.choices)[0]?.delta).tool_calls)) {
      const { name, arguments: piece } = fieldsOf(call.function);
      if (!parts.has(call.index)) parts.set(call.index, { type: "tool_call", id: call.id, name });
      append(call.index, piece);
    }
  }
  return [{ role: "assistant", content: [...parts.values()] }];
}

function replyOf(body: unknown): Fields[] {
  if (typeof body === "string") return streamedReply(body);
  const { role, choices, output } = fieldsOf(body);
  return objectsOf(role === undefined ? (output ?? [objectsOf(choices)[0]?.message]) : [body]);
}

function requestOf(value: unknown): unknown[] | undefined {
  return messagesOf(bodyOf(fieldsOf(value).request));
}

function importer(nameTask: TaskNamer): Importer {
  const root: Branch = { next: new Map() };
  const leaves = new Set<Branch>();

  function chainOf(leaf: Branch): Chain {
    const messages: Message[] = [];
    for (let at: Branch | undefined = leaf; at?.message; at = at.previous) messages.push(at.message);
    const chain = new ChainBuilder({ task: nameTask() });
    for (const message of messages.reverse()) addMessage(chain, message);
    return chain.finish();
  }

  return {
    add({ value }) {
      if (!isFields(value) || !("request" in value)) throw invalid('expected a "request" and its "response"');
      const asked = requestOf(value);
      // The log may hold requests to other endpoints.
      if (!asked) return [];
      let at = root;
      for (const message of [...asked.map(checkedMessage), ...replyOf(bodyOf(value.response))].map(messageOf)) {
        if (message.words.length + message.acts.length === 0) continue;
        const key = JSON.stringify([message.words, message.acts]);
        let next = at.next.get(key);
        if (!next) {
          next = { message, previous: at, next: new Map() };
          at.next.set(key, next);
          leaves.add(next).delete(at);
        }
        at = next;
      }
      return [];
    },
    finish: () => [...leaves].map(chainOf),
  };
}

export const httpLog: Format = {
  name: "logs of {request, response} pairs from the Anthropic or OpenAI API",
  recognises: (value) => isFields(fieldsOf(value).request) && "response" in fieldsOf(value),
  importer,
};
