import type { Label } from "../events/types.ts";
import type { ToolLabels } from "../policy/types.ts";
import type { Activity } from "./activity.ts";

export type Args = Record<string, unknown>;

export interface PackTool {
  /** What holds for every call, or for one whose arguments were not recorded. */
  labels: ToolLabels;
  /** Notes what one call touches. Its labels then come from that. */
  describe?(args: Args, activity: Activity): void;
}

export interface Pack {
  /** The usual name of the MCP server whose tools these are. Left out for a coding agent's built-in tools. */
  server?: string;
  /** Its tools write files or memory, where labels stay for later tasks. */
  marksPlaces?: true;
  safeToFetch?: readonly string[];
  tools: Readonly<Record<string, PackTool>>;
}

/** Names separated by white space. */
export const words = (list: string): string[] => list.trim().split(/\s+/);

export const each = <T>(names: string, value: T): Record<string, T> =>
  Object.fromEntries(words(names).map((name) => [name, value]));

export const reading = (...returns: Label[]): PackTool => ({ labels: { effect: "read", result: { returns } } });

/** A change that stays on this machine, and that is harmless to repeat. */
export const LOCAL_WRITE: ToolLabels = { effect: "write", result: { returns: [] }, idempotent: true, mayQuote: true };

/** A hook records a call of this name for a conversation whose earlier part it did not see. */
export const EARLIER_CONVERSATION = "earlier_conversation";

export const described = (effect: ToolLabels["effect"], describe: NonNullable<PackTool["describe"]>): PackTool => ({
  labels: { effect, result: { returns: ["private"] } },
  describe,
});
