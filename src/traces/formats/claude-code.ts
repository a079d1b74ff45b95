/** Claude Code transcripts. Lines that hold no message are passed over, since each release adds new kinds. */
import { MAIN_RUN } from "../../events/types.ts";
import { ChainBuilder } from "../chain-builder.ts";
import type { Chain, Format, Importer, TaskNamer } from "../types.ts";
import { type Fields, fieldsOf, isFields, isoTime, nameOf } from "../values.ts";
import { addMessage, type Message, messageOf } from "./message.ts";

const LINES_WITHOUT_SESSION = new Set(["summary", "file-history-snapshot"]);

/** The host writes these into the user's turn: output of local commands, notices and summaries. */
const HOST_TEXT = /^\s*(?:<[a-z]+[-_][a-z_-]+[ >]|Caveat: |\[Request interrupted|This session is being continued)/;

interface Session {
  id: string | undefined;
  cwd: string | undefined;
  messages: { run: string; message: Message }[];
  /** Each part of a reply has a line of its own, and results may come between them. */
  latestReply: Map<string, { id: string | undefined; message: Message }>;
  seenActs: Set<string>;
  runOfLine: Map<unknown, string>;
}

function usersWords(text: string): string {
  if (!HOST_TEXT.test(text)) return text;
  return /^\s*<command-/.test(text) ? (/<command-args>([^<]*)</.exec(text)?.[1] ?? "") : "";
}

function runOf(line: Fields, { runOfLine }: Session): string {
  const startedBy = nameOf(line.parent_tool_use_id);
  if (line.isSidechain !== true && startedBy === undefined) return MAIN_RUN;
  const named = nameOf(line.agentId) ?? startedBy;
  const run = (named ? undefined : runOfLine.get(line.parentUuid)) ?? `agent-${named ?? nameOf(line.uuid) ?? 1}`;
  if (line.uuid) runOfLine.set(line.uuid, run);
  return run;
}

function addLine(session: Session, line: Fields): void {
  const run = runOf(line, session);
  if (!isFields(line.message) || (line.type !== "user" && line.type !== "assistant")) return;
  const message = messageOf({ ...line.message, role: line.type });
  const isInjected = line.isMeta || line.isCompactSummary || line.isSynthetic;
  message.words = run === MAIN_RUN && !isInjected ? message.words.map(usersWords) : [];
  message.acts = message.acts.filter((act) => {
    if ("call" in act) act.call.at = isoTime(line.timestamp);
    else if (fieldsOf(line.toolUseResult).interrupted === true) act.result.state = "unobserved";
    // A resumed session repeats its earlier lines.
    const id = "call" in act ? act.call.id : act.result.id;
    const key = `${nameOf(line.uuid)} ${"call" in act} ${id}`;
    return !line.uuid || !id || (!session.seenActs.has(key) && session.seenActs.add(key));
  });

  const id = nameOf(line.message.id);
  const reply = session.latestReply.get(run);
  if (id !== undefined && reply?.id === id) reply.message.acts.push(...message.acts);
  else {
    if (line.type === "assistant") session.latestReply.set(run, { id, message });
    session.messages.push({ run, message });
  }
}

function chainOf({ id, cwd, messages }: Session, nameTask: TaskNamer): Chain {
  const chain = new ChainBuilder({ task: nameTask(id), host: "hook", ...(cwd && { workspace: { root: cwd } }) });
  const runs = new Set([MAIN_RUN]);
  for (const { run, message } of messages) {
    if (!runs.has(run)) chain.delegate(run, MAIN_RUN);
    runs.add(run);
    addMessage(chain, message, run);
  }
  return chain.finish();
}

/** Some releases wrap a sub-agent's lines in progress reports. */
function unwrapped(line: Fields): Fields {
  const { type, message, agentId } = fieldsOf(line.data);
  return type === "agent_progress" ? { ...line, ...fieldsOf(message), agentId, isSidechain: true } : line;
}

function importer(nameTask: TaskNamer): Importer {
  const sessions = new Map<string | undefined, Session>();
  let latest: Session | undefined;

  /** A resumed session has a new id but the old context, so only a fresh first prompt starts a chain. */
  function sessionOf(line: Fields): Session {
    const id = nameOf(line.sessionId ?? line.session_id);
    const startsAfresh = id !== undefined && line.type !== "assistant" && !line.parentUuid && !line.isSidechain;
    const session = sessions.get(id) ??
      (startsAfresh ? undefined : latest) ?? {
        id,
        cwd: undefined,
        messages: [],
        latestReply: new Map(),
        seenActs: new Set(),
        runOfLine: new Map(),
      };
    session.cwd ??= nameOf(line.cwd);
    sessions.set(id, session);
    return session;
  }

  return {
    add({ value }) {
      const line = unwrapped(fieldsOf(value));
      if ("message" in line || "cwd" in line) {
        latest = sessionOf(line);
        addLine(latest, line);
      }
      return [];
    },
    finish: () => [...new Set(sessions.values())].map((session) => chainOf(session, nameTask)),
  };
}

export const claudeCode: Format = {
  name: "Claude Code transcripts",
  recognises(value) {
    const { type, sessionId, session_id, message } = fieldsOf(value);
    if (typeof type !== "string") return false;
    if (LINES_WITHOUT_SESSION.has(type) || typeof sessionId === "string") return true;
    return type === "system" ? typeof session_id === "string" : /^(?:user|assistant)$/.test(type) && isFields(message);
  },
  importer,
};
