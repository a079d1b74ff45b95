import { ChainbrakeError } from "../../errors.ts";
import { acceptChanges } from "../../proxy/judging/definitions.ts";
import { DEFAULT_TASK, resetTask } from "../../proxy/judging/shared-task.ts";
import { withBackend } from "../live/ledger.ts";
import { print, safeText } from "../terminal.ts";

export function reset({ db, task, definitions }: { db: string; task?: string; definitions?: true }): Promise<void> {
  return withBackend(db, async (backend, store) => {
    if (definitions) {
      const tools = safeText((await acceptChanges(store)).join(", "));
      return print(tools ? `Accepted the new definitions of ${tools}.\n` : "No tool has changed.\n");
    }
    const [ended, next] = (await resetTask(store, backend, task ?? DEFAULT_TASK)) ?? [];
    if (ended) return print(`${safeText(`Ended task ${ended}. Its proxies go on in ${next}.`)}\n`);
    if (task !== undefined) throw new ChainbrakeError("NOT_FOUND", `No proxy has used --task ${task} on this ledger.`);
    return print("No proxy has used the shared task, so it is clean.\n");
  });
}
