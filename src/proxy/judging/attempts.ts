/** One judged request: decided, sent on, recorded, and only then shown. */
import { stops } from "../../engine/index.ts";
import { type Fields, field } from "../../facts/fields.ts";
import { foundNothing } from "../../facts/items.ts";
import { digestOf } from "../../guard/digests.ts";
import { NoEffectError } from "../../guard/errors.ts";
import type { Answer, CallRequest, Permit } from "../../guard/types.ts";
import { CODES, type Reply } from "../protocol/messages.ts";
import type { Gateway } from "./gateway.ts";
import { outputOf, UNREAD } from "./output.ts";
import { Recent } from "./recent.ts";

/** The server says with these that it did not start the work. */
const NOT_STARTED = [CODES.methodNotFound, CODES.headerMismatch, CODES.missingCapability, CODES.unsupportedVersion];

/** Time for a person to fill in a form. Later, the chain may no longer be the one that the call was judged on. */
const ROUND_MS = 15 * 60_000;

export interface Sent {
  reply: Reply;
  /** The server also showed text outside the reply, such as a log message. */
  spoke?: boolean;
}

/** `canFetch`: a result is withheld, and asking again is harmless even if a restart has lost it. */
export type Outcome = { reply: Reply } | { stopped: Answer; canFetch?: boolean };

/** The server has made a task of the call, and the result is fetched later. */
function taskIdOf(result: Fields): string | undefined {
  if (result.content !== undefined) return undefined;
  const id = result.resultType === "task" ? result.taskId : field(result.task, "taskId");
  return typeof id === "string" ? id : undefined;
}

function report(permit: Permit, { reply, spoke }: Sent): Promise<Answer> {
  if ("result" in reply) {
    const shown = outputOf(reply.result);
    const output = spoke && foundNothing(shown, { returns: [] }) ? UNREAD : shown;
    return reply.result.isError === true ? permit.fail(output) : permit.succeed(output);
  }
  const { error, fate } = reply;
  if (fate === "lost") return permit.lost();
  if (fate === "unsent" || NOT_STARTED.includes(error.code)) return permit.fail(new NoEffectError(error.message));
  return permit.fail(error.data === undefined ? error.message : error);
}

export class Attempts {
  readonly #gateway: Gateway;
  /** Calls that the same request continues: the server has asked for input, or their result is withheld. */
  readonly #paused = new Recent<{ permit: Permit; sent?: Sent; until?: number }>();
  readonly #tasks = new Recent<Permit>();

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
  }

  async make(request: CallRequest, signal: AbortSignal, send: () => Promise<Sent>): Promise<Outcome> {
    const { store, task } = this.#gateway;
    const keyOf = (): string => digestOf(store.digester, "call", request);
    let paused = this.#paused.size > 0 ? this.#paused.take(keyOf()) : undefined;
    if (paused?.until !== undefined && paused.until < Date.now()) paused = undefined;
    if (paused && (await task.hasHalted(paused.permit))) paused = undefined;
    const permit = paused?.permit ?? (await task.authorize(request, { signal }));
    if (!permit.allowed) return { stopped: permit.answer };

    const sent = paused?.sent ?? (await send());
    const result = "result" in sent.reply ? sent.reply.result : {};
    const taskId = taskIdOf(result);
    if (taskId !== undefined) this.#tasks.set(taskId, permit);
    else if (result.resultType === "input_required")
      this.#paused.set(keyOf(), { permit, until: Date.now() + ROUND_MS });
    else {
      const outcome = await this.#release(permit, sent);
      if ("stopped" in outcome && outcome.stopped.approval?.status === "pending")
        this.#paused.set(keyOf(), { permit, sent });
      return outcome;
    }
    return sent;
  }

  /** Records a task's result as its call's. Nothing if the call was not made through this process. */
  finishTask(taskId: unknown, reply: Reply): Promise<Outcome> | undefined {
    const permit = this.#tasks.get(taskId as string);
    return permit && this.#release(permit, { reply });
  }

  async #release(permit: Permit, sent: Sent): Promise<Outcome> {
    const answer = await report(permit, sent).catch((cause: unknown) => {
      throw new Error("The call ran, but its result is withheld, since it could not be recorded. Do not repeat it.", {
        cause,
      });
    });
    return stops(answer.decision) ? { stopped: answer, canFetch: permit.answer.effect === "read" } : sent;
  }
}
