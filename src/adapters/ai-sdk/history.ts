/** A call's place in its conversation. */
import type { ModelMessage } from "ai";
import type { CallRequest } from "../../guard/types.ts";
import { following } from "../shared/calls.ts";

type Place = Pick<CallRequest, "turn" | "after">;

export type Locate = (call: { messages: ModelMessage[]; toolCallId: string }) => Place;

/** An error or a denial may be the SDK's own, for a call that the guard never saw. */
const FROM_TOOL = ["text", "json", "content"];

export function locator(isJudged: (tool: string) => boolean): Locate {
  // The calls of one response share their array of messages. The first of them names the turn.
  const places = new WeakMap<ModelMessage[], Place>();

  function firstResultIn(messages: ModelMessage[]): string | undefined {
    for (const { role, content } of messages) {
      for (const part of role === "tool" ? content : []) {
        const isResult = part.type === "tool-result" && FROM_TOOL.includes(part.output.type);
        if (isResult && isJudged(part.toolName)) return part.toolCallId;
      }
    }
    return undefined;
  }

  return ({ messages, toolCallId }) => {
    const place = places.get(messages) ?? { turn: toolCallId, after: following(firstResultIn(messages)) };
    places.set(messages, place);
    return place;
  };
}
