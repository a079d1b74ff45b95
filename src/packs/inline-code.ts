import type { Activity } from "./activity.ts";
import { readsSecret, usesNetwork } from "./code-signs.ts";
import { refuseIfNamed } from "./files.ts";
import { ANY_HOST } from "./network.ts";
import { isResolved } from "./paths.ts";

/** Code in a language that is not followed may send anything anywhere. */
export function runInlineCode(activity: Activity, code: string): void {
  activity.sends.add(ANY_HOST);
  activity.reads.add(activity.directory);
  activity.returns.add("private");
  // Until a task has read untrusted content, nobody has told its model to disguise a download.
  if (usesNetwork(code) || !isResolved(code)) activity.returns.add("untrusted");
  if (readsSecret(code)) activity.returns.add("secret");
  refuseIfNamed(activity, code);
}
