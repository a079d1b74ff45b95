/** Stands in for a provider's model, and takes its turns from a list. */
import { simulateStreamingMiddleware, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import type { Turn } from "../support/shop.ts";

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

export function scriptedModel(turns: Turn[]) {
  const model = new MockLanguageModelV4({
    async doGenerate() {
      const turn = turns.shift() ?? "Done.";
      const content =
        typeof turn === "string"
          ? [{ type: "text" as const, text: turn }]
          : turn.map(({ id, tool, args }) => ({
              type: "tool-call" as const,
              toolCallId: id,
              toolName: tool,
              input: JSON.stringify(args),
            }));
      const unified = typeof turn === "string" ? "stop" : "tool-calls";
      return { content, finishReason: { unified, raw: undefined }, usage, warnings: [] };
    },
  });
  return wrapLanguageModel({ model, middleware: simulateStreamingMiddleware() });
}
