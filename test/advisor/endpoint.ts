import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export type Script = (response: ServerResponse) => unknown;

export const sends =
  (body: string, status = 200): Script =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json" }).end(body);

export const says = (content: unknown, more?: object): Script => {
  const message = { role: "assistant", content: typeof content === "string" ? content : JSON.stringify(content) };
  return sends(JSON.stringify({ choices: [{ index: 0, finish_reason: "stop", message: { ...message, ...more } }] }));
};

export const NO_CONCERN = says({ reasons: [], steps: [] });
export const CONCERN = says({ reasons: ["SPLIT_OPERATION"], steps: ["step-1"] });

interface Asked {
  path?: string;
  headers: IncomingHttpHeaders;
  body: { messages: { content: string }[] };
}

/** An OpenAI-compatible endpoint on loopback. It plays the scripts in order, and then repeats the last. */
export async function scriptedEndpoint(...scripts: Script[]) {
  const requests: Asked[] = [];
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as Asked["body"];
    const count = requests.push({ path: request.url, headers: request.headers, body });
    scripts[Math.min(count, scripts.length) - 1]?.(response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const briefing = (index: number) => JSON.parse(requests.at(index)?.body.messages[1]?.content as string);
  return { advisor: { url, model: "scripted", timeoutMs: 60_000 }, requests, briefing };
}
