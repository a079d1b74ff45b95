/** A scripted Messages endpoint on loopback, and the environment that confines the real Claude Code program to it. */
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";

export interface ScriptedCall {
  tool: string;
  args: object;
  id?: string;
}

/** A model's turn: calls that it proposes together, or its closing words. */
export type Turn = ScriptedCall[] | string;

interface Block {
  type: string;
  tool_use_id?: string;
  content?: string | { text?: string }[];
}

interface Request {
  model: string;
  tools?: unknown[];
  messages: { content: string | Block[] }[];
}

const textOf = ({ content = "" }: Block): string =>
  typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("");

let idsMade = 0;

function stream(response: ServerResponse, model: string, turn: Turn): void {
  const send = (type: string, data: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const blocks =
    typeof turn === "string"
      ? [
          [
            { type: "text", text: "" },
            { type: "text_delta", text: turn },
          ],
        ]
      : turn.map(({ tool, args, id = `toolu_${++idsMade}` }) => [
          { type: "tool_use", id, name: tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(args) },
        ]);
  const usage = { input_tokens: 1, output_tokens: 1 };
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", {
    message: { id: `msg_${++idsMade}`, type: "message", role: "assistant", model, content: [], usage },
  });
  for (const [index, [content_block, delta]] of blocks.entries()) {
    send("content_block_start", { index, content_block });
    send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  }
  send("message_delta", { delta: { stop_reason: typeof turn === "string" ? "end_turn" : "tool_use" }, usage });
  send("message_stop");
  response.end();
}

/** Plays `turns` in order, to the main agent and its sub-agents alike. More may be pushed later. */
export async function scriptedClaude(turns: Turn[] = []) {
  /** What the model was told of each call, by its id. */
  const results = new Map<string, string>();
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || request.url?.split("?")[0] !== "/v1/messages") {
      response.writeHead(404).end();
      return;
    }
    const { model, tools, messages } = (await json(request)) as Request;
    for (const block of messages.flatMap(({ content }) => (typeof content === "string" ? [] : content))) {
      if (block.tool_use_id) results.set(block.tool_use_id, textOf(block));
    }
    // A request without tools is the program's own, such as for a title.
    stream(response, model, (tools?.length ? turns.shift() : undefined) ?? "Done.");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const home = realpathSync(mkdtempSync(join(tmpdir(), "chainbrake-claude-")));
  const cwd = join(home, "project");
  mkdirSync(cwd);
  return {
    turns,
    results,
    home,
    cwd,
    /** The program's whole environment. */
    env: {
      PATH: process.env.PATH,
      HOME: home,
      CLAUDE_CODE_TMPDIR: home,
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      ANTHROPIC_API_KEY: "scripted",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_TELEMETRY: "1",
    },
    close(): void {
      server.close();
      server.closeAllConnections();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
