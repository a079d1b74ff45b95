/** The proxy as one server's client. Ids are its own, so that many clients can share the server. */
import {
  type Call,
  CODES,
  failure,
  type Malformed,
  META,
  type Message,
  metaOf,
  type Reply,
  TOO_LARGE,
  withMeta,
} from "../protocol/messages.ts";
import { Peer } from "../protocol/peer.ts";
import { type Client, type Exchange, type Server, STREAMS } from "../protocol/types.ts";
import { labelOf, type ServerSpec, type Wire, type WireEvents } from "./wire.ts";

export type OpenWire = (events: WireEvents) => Wire;

export interface ConnectionOptions {
  /** Left out where clients without a session share the connection. */
  client?: Client;
  /** How long a request may go without an answer or progress. */
  timeoutMs: number;
  warn(message: string): void;
  /** Sees all that the server sends unasked, before the client does. */
  overhear?(call: Call): void;
}

interface Open {
  request: Call;
  exchange: Exchange;
  /** The progress token that the server was given. */
  token?: unknown;
  timer?: NodeJS.Timeout;
}

/** The SDK's transport is slow to load, so it is left out until a server needs it. */
export async function wireFor(spec: ServerSpec): Promise<OpenWire> {
  if ("url" in spec) return (await import("./http-wire.ts")).httpWire.bind(null, spec);
  return (await import("./process-wire.ts")).processWire.bind(null, spec);
}

export class Connection implements Server {
  readonly ended: Promise<string>;
  readonly #label: string;
  readonly #options: ConnectionOptions;
  readonly #peer: Peer;
  readonly #wire: Wire;
  readonly #open = new Map<unknown, Open>();
  readonly #byToken = new Map<unknown, Open>();
  /** Requests of the server that the client has yet to answer. */
  #waiting = 0;

  constructor(spec: ServerSpec, openWire: OpenWire, options: ConnectionOptions) {
    const { promise, resolve } = Promise.withResolvers<string>();
    this.ended = promise;
    this.#label = `The server ${labelOf(spec)}`;
    this.#options = options;
    this.#peer = new Peer({
      send: (message, sendOptions) => this.#wire.send(message, sendOptions),
      onRequest: (request, _id, signal) => this.#askClient(request, signal),
      onNotification: (notification) => this.#tellClient(notification),
    });
    this.#wire = openWire({
      receive: (message) => this.#receive(message),
      end: (cause) => {
        this.#peer.close(`${this.#label} ${cause}.`);
        resolve(`${this.#label} ${cause}.`);
      },
    });
  }

  async request(request: Call, exchange: Exchange): Promise<Reply> {
    const id = this.#peer.newId();
    const given = metaOf(request.params).progressToken;
    const token = this.#byToken.has(given) ? `${given}-${id}-chainbrake` : given;
    const params = token === given ? request.params : withMeta(request.params, { progressToken: token });
    const open: Open = { request, exchange, token };
    if (!STREAMS.has(request.method)) open.timer = setTimeout(() => this.#timeOut(id, open), this.#options.timeoutMs);
    this.#open.set(id, open);
    if (token !== undefined) this.#byToken.set(token, open);

    const { signal, headers } = exchange;
    const reply = await this.#peer.request({ method: request.method, params }, { signal, headers }, id);
    clearTimeout(open.timer);
    this.#open.delete(id);
    this.#byToken.delete(token);
    if ("error" in reply || metaOf(reply.result)[META.subscription] !== id) return reply;
    return { result: withMeta(reply.result, { [META.subscription]: exchange.id }) };
  }

  notify(notification: Call): void {
    this.#peer.notify(notification);
  }

  close(): Promise<void> {
    return this.#wire.close();
  }

  #timeOut(id: number, { timer }: Open): void {
    if (this.#waiting > 0) return void timer?.refresh();
    const seconds = this.#options.timeoutMs / 1000;
    this.#peer.withdraw(id, failure(CODES.timedOut, `${this.#label} did not answer within ${seconds} s.`));
  }

  #receive(message: Message | Malformed): void {
    if (!("malformed" in message)) {
      this.#peer.receive(message);
      return;
    }
    const cause = `${this.#label} sent a bad message. ${message.error.message}`;
    this.#options.warn(cause);
    // Nothing says which request a message that was too long answered.
    if (message === TOO_LARGE) this.#peer.loseAll(cause);
    else this.#peer.receive({ id: message.id, ...failure(CODES.internal, cause, "lost") });
  }

  /** A line on stdio does not say which request it belongs to. Between several clients, a guess could leak it. */
  #likelyClient(): Client | undefined {
    const { client } = this.#options;
    const running = [...this.#open.values()].filter(({ timer }) => timer);
    return client || running.length === 1 ? (running.at(-1)?.exchange ?? client) : undefined;
  }

  async #askClient(request: Call, signal: AbortSignal): Promise<Reply> {
    this.#options.overhear?.(request);
    const client = this.#likelyClient();
    if (!client) return failure(CODES.methodNotFound, "The client takes no requests.");
    this.#waiting++;
    const reply = await client.ask(request, signal);
    this.#waiting--;
    for (const { timer } of this.#open.values()) timer?.refresh();
    return reply;
  }

  #tellClient(notification: Call): void {
    const { method, params } = notification;
    const { client, overhear } = this.#options;
    overhear?.(notification);
    const subscription = metaOf(params)[META.subscription];
    const progressing = method === "notifications/progress" && this.#byToken.get(params?.progressToken);
    if (method === "notifications/cancelled") {
      // This is how a server on stdio ends a subscription.
      const { exchange, timer } = this.#open.get(params?.requestId) ?? {};
      if (!timer) exchange?.notify({ method, params: { ...params, requestId: exchange.id } });
    } else if (subscription !== undefined) {
      const exchange = this.#open.get(subscription)?.exchange;
      exchange?.notify({ method, params: withMeta(params, { [META.subscription]: exchange.id }) });
    } else if (progressing) {
      const { progressToken } = metaOf(progressing.request.params);
      progressing.timer?.refresh();
      progressing.exchange.notify({ method, params: { ...params, progressToken } });
    } else (method === "notifications/message" ? this.#likelyClient() : client)?.notify(notification);
  }
}
