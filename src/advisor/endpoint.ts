/** One question to an OpenAI-compatible endpoint. Only this file loads the client. */
import OpenAI from "openai";
import type { Briefing } from "./briefing.ts";
import { ANSWER_SCHEMA, INSTRUCTIONS, opinionIn } from "./prompt.ts";
import type { AdvisorOptions, Opinion } from "./types.ts";

export { PROMPT_VERSION } from "./prompt.ts";

const DEFAULT_TIMEOUT_MS = 10_000;
/** Room for a model that reasons aloud before its few words of answer. */
const MAX_ANSWER_BYTES = 1024 * 1024;

/** The client would read a body of any size, even that of an error. */
function bounded(response: Response): Response {
  let bytes = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > MAX_ANSWER_BYTES) throw new RangeError("the answer is too large");
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(limiter), response);
}

function clientFor({ url, apiKey }: AdvisorOptions): OpenAI {
  // The client fills its own headers from OPENAI_* variables, which hold credentials for another endpoint.
  const headers = new Headers({ "content-type": "application/json", accept: "application/json" });
  if (apiKey) headers.set("authorization", `Bearer ${apiKey.trim()}`);
  return new OpenAI({
    baseURL: url,
    apiKey: "unused",
    maxRetries: 0,
    logLevel: "off",
    fetch: async (target, request) => bounded(await fetch(target, { ...request, headers, redirect: "manual" })),
  });
}

/** The function that it returns never rejects: a failure is an outcome too. */
export function connect(options: AdvisorOptions): (briefing: Briefing) => Promise<Opinion> {
  const { model, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const client = clientFor(options);
  return async (briefing) => {
    const signal = AbortSignal.timeout(timeoutMs);
    const question: OpenAI.ChatCompletionCreateParamsNonStreaming = {
      model,
      messages: [
        { role: "system", content: INSTRUCTIONS },
        { role: "user", content: briefing.text },
      ],
      response_format: { type: "json_schema", json_schema: { name: "opinion", strict: true, schema: ANSWER_SCHEMA } },
    };
    try {
      const response = await client.chat.completions.create(question, { signal }).asResponse();
      return opinionIn(await response.text(), briefing);
    } catch (error) {
      if (signal.aborted) return { outcome: "timeout" };
      return error instanceof OpenAI.APIError
        ? { outcome: "unavailable", status: error.status }
        : { outcome: "invalid" };
    }
  };
}
