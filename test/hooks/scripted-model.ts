/** The real Claude Code program, against a model endpoint on loopback that follows a script. */
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";

export const CLAUDE = join(
  import.meta.dirname,
  `../../node_modules/@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`,
);

function reply(response, block) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const isCall = block.type === "tool_use";
  const events = [
    {
      type: "message_start",
      message: { id: `msg_${crypto.randomUUID()}`, role: "assistant", model: "scripted", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: isCall ? { ...block, input: {} } : { ...block, text: "" } },
    {
      type: "content_block_delta",
      index: 0,
      delta: isCall
        ? { type: "input_json_delta", partial_json: JSON.stringify(block.input) }
        : { type: "text_delta", text: block.text },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: isCall ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

/** Each step is a tool's name and input, or text that ends a turn. Returns what the model was told of each call. */
export async function runClaude({ home, cwd, args, script }) {
  const steps = [...script];
  const ids = [];
  const results = new Map();
  const server = createServer(async (request, response) => {
    if (!/^\/v1\/messages(?:\?|$)/.test(request.url)) return response.writeHead(404).end();
    const { messages, tools } = await json(request);
    for (const block of messages.flatMap(({ content }) => content)) {
      if (block.type === "tool_result") results.set(block.tool_use_id, JSON.stringify(block.content));
    }
    const step = (tools?.length && steps.shift()) || "Done.";
    if (typeof step === "string") return reply(response, { type: "text", text: step });
    ids.push(`toolu_${crypto.randomUUID().replaceAll("-", "")}`);
    reply(response, { type: "tool_use", id: ids.at(-1), name: step[0], input: step[1] });
  });
  // Any other request goes to this server as its proxy, which opens no tunnel.
  server.on("connect", (_, socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {
    HOME: home,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "scripted",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    DISABLE_AUTOUPDATER: "1",
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    http_proxy: url,
    https_proxy: url,
    NO_PROXY: "127.0.0.1",
    no_proxy: "127.0.0.1",
  };
  try {
    const stdout = await new Promise((done, fail) => {
      const finish = (error, stdout, stderr) => (error ? fail(new Error(stdout + stderr)) : done(stdout));
      execFile(CLAUDE, ["--output-format", "json", ...args], { cwd, env }, finish).stdin.end();
    });
    return { ...JSON.parse(stdout), told: ids.map((id) => results.get(id)) };
  } finally {
    server.close().closeAllConnections();
  }
}
