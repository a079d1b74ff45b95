/** The process that a host starts for each event. Hosts run the tool when a hook crashes, so every fault is a refusal. */
import { readSync, writeSync } from "node:fs";
import { ChainbrakeError } from "../errors.ts";
import { connect } from "./connect.ts";
import { parseFlags } from "./flags.ts";
import { handleHookEvent, isHandled } from "./handle.ts";
import type { CompiledCode } from "./launch.ts";
import { keepCompiled, removeStaleNotes } from "./own-files.ts";
import { invalidEvent, toPayload } from "./payload.ts";
import { couldNotJudge, refusalFor } from "./replies.ts";
import { checkServerNames } from "./servers.ts";
import type { HookReply, Host } from "./types.ts";

/** From the start of the process. A host that allows five seconds then still hears the refusal. */
const DEADLINE_MS = 4000;
const MAX_EVENT_MEGABYTES = 64;
const CHUNK_BYTES = 1 << 16;
const BLOCKING_EXIT = 2;

function readEvent(): unknown {
  const chunks: Buffer[] = [];
  for (let total = 0, size = -1; size !== 0; total += size) {
    if (total > MAX_EVENT_MEGABYTES << 20) throw invalidEvent(`is over ${MAX_EVENT_MEGABYTES} MB`);
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    size = readSync(0, chunk);
    chunks.push(chunk.subarray(0, size));
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString().trim());
  } catch {
    // The parser's own message would quote the payload.
    throw invalidEvent("on standard input is not whole JSON");
  }
}

async function answer(host: Host, args: string[], event: unknown, code: CompiledCode): Promise<HookReply> {
  const flags = parseFlags(args);
  if (!isHandled(event)) return {};
  const { hook_event_name: name, cwd, tool_name } = toPayload(event);
  const options = await connect(host, flags);
  const reply = await handleHookEvent(options, event);
  await options.backend.close();
  if (name === "SessionStart") removeStaleNotes();
  keepCompiled(code, [name, tool_name === "Bash", flags.policy !== undefined].join());
  // A session's start cannot be blocked, but each prompt can.
  if (host === "claude-code" && ["SessionStart", "UserPromptSubmit"].includes(name)) checkServerNames(cwd);
  return reply;
}

function finish(reply: HookReply, exitCode: number): never {
  writeSync(1, `${JSON.stringify(reply)}\n`);
  process.exit(exitCode);
}

export async function runHook(host: Host, args: string[], code: CompiledCode): Promise<never> {
  let event: unknown;
  function refuse(error: unknown): never {
    const reason = couldNotJudge(error);
    // Both hosts show standard error on this exit code, and Codex ignores the code without it.
    writeSync(2, `${reason}\n`);
    finish(refusalFor(event, reason), BLOCKING_EXIT);
  }
  process.on("uncaughtException", refuse);
  try {
    event = readEvent();
    const late = new ChainbrakeError(
      "STORE_UNAVAILABLE",
      `The ledger gave no answer in ${DEADLINE_MS / 1000} seconds.`,
    );
    setTimeout(refuse, Math.max(1, DEADLINE_MS - process.uptime() * 1000), late);
    return finish(await answer(host, args, event, code), 0);
  } catch (error) {
    return refuse(error);
  }
}
