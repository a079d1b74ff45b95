/** One end of a JSON-RPC conversation: pairs requests with their responses, and carries cancellation both ways. */
import { messageOf } from "../../errors.ts";
import { type Call, CODES, type Failure, failure, type Id, type Message, type Reply } from "./messages.ts";

const CANCELLED = "notifications/cancelled";
/** Far more than a model asks for at once. */
const MAX_OPEN_REQUESTS = 1024;

export interface SendOptions {
  /** The other end's request, on whose stream this belongs. */
  related?: Id;
  signal?: AbortSignal;
  headers?: Headers;
}

export interface PeerHandlers {
  send(message: Message, options: SendOptions): void;
  onRequest(request: Call, id: Id, signal: AbortSignal): Promise<Reply>;
  onNotification(notification: Call): void;
}

/** Why a signal aborted, where the cancelling side said. */
const reasonOf = ({ reason }: AbortSignal): string | undefined => (typeof reason === "string" ? reason : undefined);

export class Peer {
  readonly #handlers: PeerHandlers;
  readonly #asked = new Map<Id | null, (reply: Reply) => void>();
  readonly #answering = new Map<unknown, { call: Call; controller: AbortController }>();
  readonly #work = new Set<Promise<void>>();
  #lastId = 0;
  #closed: string | undefined;

  constructor(handlers: PeerHandlers) {
    this.#handlers = handlers;
  }

  newId = (): number => ++this.#lastId;

  isAnswering = (id: unknown): boolean => this.#answering.has(id);

  request(call: Call, options: SendOptions, id: number = this.newId()): Promise<Reply> {
    const { signal } = options;
    const refusal = signal?.aborted ? "The request was cancelled." : this.#closed;
    if (refusal) return Promise.resolve(failure(CODES.internal, refusal, "unsent"));
    return new Promise((resolve) => {
      const cancel = (): void => this.withdraw(id, failure(CODES.internal, "The request was cancelled."), options);
      this.#asked.set(id, (reply) => {
        this.#asked.delete(id);
        signal?.removeEventListener("abort", cancel);
        resolve(reply);
      });
      signal?.addEventListener("abort", cancel);
      const problem = this.#send({ ...call, id }, options);
      if (problem) this.#asked.get(id)?.(problem);
    });
  }

  /** Stops waiting for a request, and tells the other end. */
  withdraw(id: Id, { error }: Failure, { related, signal }: SendOptions = {}): void {
    const settle = this.#asked.get(id);
    if (!settle) return;
    const reason = (signal && reasonOf(signal)) ?? error.message;
    this.notify({ method: CANCELLED, params: { requestId: id, reason } }, { related });
    settle({ error, fate: "lost" });
  }

  notify(notification: Call, options: SendOptions = {}): void {
    if (!this.#closed) this.#send(notification, options);
  }

  receive(message: Message): void {
    if (!("method" in message)) {
      this.#asked.get(message.id)?.(message);
      return;
    }
    const { id, ...call } = message;
    if (id !== undefined) {
      const work = this.#answer(call, id).finally(() => this.#work.delete(work));
      this.#work.add(work);
    } else if (call.method === CANCELLED && this.#answering.has(call.params?.requestId)) {
      this.#answering.get(call.params?.requestId)?.controller.abort(call.params?.reason);
    } else this.#handlers.onNotification(call);
  }

  /** Gives up every request of this end. */
  loseAll(cause: string): void {
    for (const settle of this.#asked.values()) settle(failure(CODES.internal, cause, "lost"));
  }

  /** The other end will say no more, so nothing further is asked of it. It is still answered. */
  stopAsking(cause: string): void {
    this.#closed ??= cause;
    this.loseAll(cause);
  }

  /** Stops working on some of the other end's requests. */
  cancelWhere(fits: (call: Call) => boolean): void {
    for (const { call, controller } of this.#answering.values()) if (fits(call)) controller.abort(this.#closed);
  }

  /** Resolves once no request of the other end is being worked on. */
  async idle(): Promise<void> {
    await Promise.all(this.#work);
  }

  close(cause: string): Promise<void> {
    this.stopAsking(cause);
    this.cancelWhere(() => true);
    return this.idle();
  }

  async #answer(call: Call, id: Id): Promise<void> {
    if (this.#answering.has(id) || this.#answering.size >= MAX_OPEN_REQUESTS) {
      const cause = this.#answering.has(id) ? "Its id is in use." : `${MAX_OPEN_REQUESTS} requests are open already.`;
      return void this.#send({ id, ...failure(CODES.invalidRequest, `The request is refused. ${cause}`) }, {});
    }
    const controller = new AbortController();
    this.#answering.set(id, { call, controller });
    const reply = await this.#handlers
      .onRequest(call, id, controller.signal)
      .catch((error: unknown) => failure(CODES.internal, messageOf(error)));
    this.#answering.delete(id);
    if (controller.signal.aborted) return;
    const problem = this.#send({ ...reply, id }, {});
    if (problem) this.#send({ ...problem, id }, {});
  }

  /** Writing fails on nesting that is too deep for the stack. */
  #send(message: Message, options: SendOptions): Failure | undefined {
    try {
      this.#handlers.send(message, options);
      return undefined;
    } catch (error) {
      return failure(CODES.internal, `The message cannot be passed on: ${messageOf(error)}`, "unsent");
    }
  }
}
