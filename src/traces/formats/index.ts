import type { Format } from "../types.ts";
import { agentDojo } from "./agentdojo.ts";
import { chat } from "./chat.ts";
import { claudeCode } from "./claude-code.ts";
import { httpLog } from "./http-log.ts";
import { spans } from "./spans.ts";

/** The first that recognises a file reads it. */
export const FORMATS: readonly Format[] = [agentDojo, chat, httpLog, claudeCode, spans];
