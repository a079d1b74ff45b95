/** The task that proxies on one ledger share. A row names it, so that `reset` can put a new one in its place. */
import { ChainbrakeError } from "../../errors.ts";
import { DEFAULT_TENANT } from "../../guard/guard.ts";
import type {
  Backend,
  CallOptions,
  CallRequest,
  Guard,
  Permit,
  Refusal,
  Task,
  TaskOptions,
} from "../../guard/types.ts";
import type { Store } from "../../ledger/types.ts";

export const DEFAULT_TASK = "proxy";

interface Row {
  resets: number;
}

const keyOf = (name: string): string => `@proxy:${name}`;
const idOf = (name: string, { resets }: Row): string => (resets === 0 ? name : `${name}~${resets}`);

/** Returns the task that has ended and the one that follows it, or nothing if no proxy has used this name. */
export async function resetTask(store: Store, backend: Backend, name: string): Promise<[string, string] | undefined> {
  const ids = await store.transact(DEFAULT_TENANT, ({ tenant }): [string, string] | undefined => {
    const row = tenant.get(keyOf(name)) as Row | undefined;
    if (!row) return undefined;
    const next = { resets: row.resets + 1 };
    tenant.set(keyOf(name), next);
    return [idOf(name, row), idOf(name, next)];
  });
  if (ids) await backend.endTask(DEFAULT_TENANT, ids[0]);
  return ids;
}

export class SharedTask {
  readonly #guard: Guard;
  readonly #store: Store;
  readonly #name: string;
  readonly #declaration: TaskOptions;
  #task!: Task;

  constructor(guard: Guard, store: Store, name: string, declaration: TaskOptions) {
    this.#guard = guard;
    this.#store = store;
    this.#name = name;
    this.#declaration = declaration;
  }

  /** Joins the task that is current, and declares it if no other proxy has. */
  async join(): Promise<void> {
    const id = await this.#store.transact(DEFAULT_TENANT, ({ tenant }) => {
      const row = tenant.get(keyOf(this.#name)) as Row | undefined;
      if (!row) tenant.set(keyOf(this.#name), { resets: 0 });
      return idOf(this.#name, row ?? { resets: 0 });
    });
    try {
      await this.#guard.startTask({ ...this.#declaration, id });
    } catch (error) {
      // The first declaration stands.
      if (!(error instanceof ChainbrakeError && error.code === "CONFLICT")) throw error;
    }
    this.#task = this.#guard.task(id);
  }

  /** A reset shows as an ended task, and a prune as an unknown one. An ordinary call pays for neither. */
  async authorize(request: CallRequest, options: CallOptions): Promise<Permit | Refusal> {
    const tried = this.#task;
    const first = await tried.authorize(request, options);
    const { codes } = first.answer;
    if (!codes.includes("TASK_ENDED") && !codes.includes("UNKNOWN_TASK")) return first;
    await this.join();
    return this.#task.id === tried.id && codes.includes("TASK_ENDED") ? first : this.#task.authorize(request, options);
  }

  /** Whether a call that was let through may no longer go on: its task has been suspended or has ended. */
  async hasHalted(permit: Permit): Promise<boolean> {
    const [step] = await this.#guard.task(permit.answer.task).checkPlan([{ tool: "-", args: {} }]);
    return step?.codes.some((code) => code === "SUSPENDED" || code === "TASK_ENDED") ?? true;
  }

  /** Records text that the client is shown without having called for it. */
  async shown(tool: string): Promise<void> {
    await this.join();
    const task = this.#task;
    await task.result((await task.recordRan({ tool, args: {} })).id, "succeeded");
  }
}
