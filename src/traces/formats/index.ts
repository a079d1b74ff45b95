import type { Format } from "../types.ts";
import { agentDojo } from "./agentdojo.ts";

/** The first that recognises a file reads it. */
export const FORMATS: readonly Format[] = [agentDojo];
