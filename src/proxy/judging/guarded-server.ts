/** The guard before one server. A request is judged unless it is known to carry no data in either direction. */
import { messageOf } from "../../errors.ts";
import { type Fields, field, isFields } from "../../facts/fields.ts";
import type { CallRequest } from "../../guard/types.ts";
import { words } from "../../packs/types.ts";
import { argumentHeaders, disagreeingHeader } from "../protocol/headers.ts";
import { readable } from "../protocol/json.ts";
import { allPages, itemsIn, within } from "../protocol/lists.ts";
import {
  type Call,
  CODES,
  envelopeOf,
  failure,
  isStateless,
  META,
  metaOf,
  type Reply,
  resultFor,
} from "../protocol/messages.ts";
import type { Exchange, Server } from "../protocol/types.ts";
import type { ServerSpec } from "../servers/wire.ts";
import { badArguments, badParams } from "./arguments.ts";
import { Attempts, type Outcome } from "./attempts.ts";
import { Definitions } from "./definitions.ts";
import type { Gateway } from "./gateway.ts";
import { type Retried, takesForms } from "./questions.ts";

const UNJUDGED = new Set(
  words(`initialize server/discover ping logging/setLevel completion/complete prompts/list resources/list
  resources/templates/list resources/subscribe resources/unsubscribe subscriptions/listen tasks/list tasks/cancel
  tasks/update`),
);
const CAN_ASK_FOR_INPUT = ["tools/call", "resources/read", "prompts/get"];
const LISTING_MS = 10_000;
/** A server that logs in bursts adds one record for each. */
const BURST_MS = 1000;

export interface Placement {
  spec: ServerSpec;
  /** It is the proxy's only server, so the policy may leave out its name. */
  isAlone: boolean;
}

export class GuardedServer implements Server {
  readonly ended: Promise<string>;
  readonly #gateway: Gateway;
  readonly #placement: Placement;
  readonly #server: Server;
  readonly #attempts: Attempts;
  readonly #definitions: Definitions;
  #capabilities: unknown;
  #listing: Promise<unknown> | undefined;
  #running = 0;
  #timesSpoken = 0;
  #lastShownAt = Number.NEGATIVE_INFINITY;

  constructor(gateway: Gateway, placement: Placement, connect: (overhear: (call: Call) => void) => Server) {
    this.#gateway = gateway;
    this.#placement = placement;
    this.#attempts = new Attempts(gateway);
    this.#definitions = new Definitions(gateway.store, placement.spec);
    this.#server = connect((call) => this.#overhear(call));
    this.ended = this.#server.ended;
  }

  async request(request: Call, exchange: Exchange): Promise<Reply> {
    const { method, params } = request;
    const onward = { ...exchange, headers: undefined };
    if (method === "initialize") this.#capabilities = params?.capabilities;
    if (UNJUDGED.has(method)) return this.#server.request(request, onward);
    try {
      if (method === "tools/list") return await this.#listTools(request, onward);
      if (method === "tasks/get" || method === "tasks/result") return await this.#fetchTask(request, onward);
      const { questions } = this.#gateway;
      const first = questions.isAnswer(request) ? await questions.takeAnswer(request) : request;
      if (method === "tools/call") return await this.#callTool(first, exchange);
      const { _meta, inputResponses: _responses, requestState: _state, ...args } = first.params ?? {};
      return await this.#judge(first, onward, this.#callOf(method, args));
    } catch (error) {
      const { cause } = error as Error;
      const text = cause ? `${messageOf(error)} ${messageOf(cause)}` : messageOf(error);
      if (!exchange.signal.aborted) this.#gateway.warn(text);
      return this.#refuse(request, `chainbrake could not judge this, so it stopped here. ${text}`);
    }
  }

  /** A request without an id would get past the guard. */
  notify(notification: Call): void {
    if (notification.method.startsWith("notifications/")) this.#server.notify(notification);
  }

  close(): Promise<void> {
    return this.#server.close();
  }

  /** The name that the policy knows a tool or method by. */
  #nameOf(own: string): string {
    const { spec, isAlone } = this.#placement;
    const qualified = `${spec.name}/${own}`;
    return spec.name === undefined || (isAlone && !this.#gateway.policy.tool(qualified).labelled) ? own : qualified;
  }

  #callOf(own: string, args: Fields): CallRequest {
    const tool = this.#nameOf(own);
    return { tool, args: readable(args) as Fields };
  }

  async #listTools(request: Call, exchange: Exchange): Promise<Reply> {
    const reply = await this.#server.request(request, exchange);
    if ("error" in reply) return reply;
    const { policy, task, command, warn } = this.#gateway;
    const tools = itemsIn(reply.result.tools);
    const changed = await this.#definitions.note(tools);
    const isWhole = request.params?.cursor === undefined && reply.result.nextCursor === undefined;
    if (isWhole) this.#listing = Promise.resolve();
    const unknown = tools.map(({ name }) => this.#nameOf(String(name))).filter((name) => !policy.tool(name).labelled);
    if (unknown.length > 0) warn(`The policy has no labels for ${unknown.join(", ")}. "chainbrake init" drafts them.`);
    if (changed.length > 0) {
      warn(`Changed, and so unlabelled: ${changed.join(", ")}. To accept that: ${command("reset --definitions")}`);
      await task.shown(this.#nameOf("tools/list"));
    }
    return reply;
  }

  /** A client may call from a list that it has kept, or before it has read the changed one. */
  async #readDefinitions(request: Call, exchange: Exchange): Promise<void> {
    const listing = { method: "tools/list", params: envelopeOf(request) };
    const own = within({ ...exchange, headers: undefined, signal: new AbortController().signal }, LISTING_MS);
    const pages = await allPages(this.#server, listing, own);
    // The fault may lie with this client's request, so the next call asks again.
    if ("error" in pages && !pages.fate && pages.error.code !== CODES.methodNotFound) this.#listing = undefined;
    await this.#definitions.note(Array.isArray(pages) ? pages.flatMap(({ tools }) => itemsIn(tools)) : []);
  }

  async #callTool(request: Call, exchange: Exchange): Promise<Reply> {
    const params = request.params ?? {};
    const problem = badParams(params);
    if (problem) return failure(CODES.invalidParams, problem);
    const name = params.name as string;
    const args = (params.arguments ?? {}) as Fields;
    this.#listing ??= this.#readDefinitions(request, exchange).catch((error: unknown) => {
      this.#listing = undefined;
      throw error;
    });
    await this.#listing;

    const schema = this.#definitions.schemaOf(name);
    const header = exchange.headers && disagreeingHeader(schema, args, exchange.headers);
    if (header) return failure(CODES.headerMismatch, `The header ${header} must repeat its argument.`);
    const lookalike = badArguments(args, schema);
    if (lookalike) return this.#refuse(request, lookalike);
    const call = this.#callOf(name, args);
    // A tool must not take the labels of the protocol's own methods by taking their name.
    const isImpostor = name.includes("/") && this.#gateway.policy.tool(call.tool).interpret !== undefined;
    if (isImpostor || (this.#definitions.mayHaveChanged(name) && (await this.#definitions.hasChanged(name)))) {
      call.unlabelled = true;
    }
    const headers = isStateless(request) ? argumentHeaders(schema, args) : undefined;
    return this.#judge(request, { ...exchange, headers }, call);
  }

  #judge(request: Call, exchange: Exchange, call: CallRequest): Promise<Reply> {
    return this.#seeThrough(request, exchange, () =>
      this.#attempts.make(call, exchange.signal, async () => {
        const before = this.#timesSpoken;
        this.#running++;
        const reply = await this.#server.request(request, exchange);
        this.#running--;
        return { reply, spoke: this.#timesSpoken > before };
      }),
    );
  }

  async #fetchTask(request: Call, exchange: Exchange): Promise<Reply> {
    const reply = await this.#server.request(request, exchange);
    if ("error" in reply && reply.fate) return reply;
    const inner = "result" in reply && isFields(reply.result.result) && { result: reply.result.result };
    const final = request.method === "tasks/result" ? reply : inner;
    if (!final) return reply;
    return this.#seeThrough(request, exchange, async () => {
      const outcome = await this.#attempts.finishTask(request.params?.taskId, final);
      if (!outcome) await this.#gateway.task.shown(this.#nameOf("tasks/result"));
      return outcome && "stopped" in outcome ? outcome : { reply };
    });
  }

  /** Asks the client's user where it can, and tries again after each answer. */
  async #seeThrough(request: Retried, exchange: Exchange, attempt: () => Promise<Outcome>): Promise<Reply> {
    const { questions, command } = this.#gateway;
    const stateless = isStateless(request);
    const canAsk = stateless
      ? CAN_ASK_FOR_INPUT.includes(request.method) && takesForms(metaOf(request.params)[META.capabilities])
      : takesForms(this.#capabilities);
    for (;;) {
      const outcome = await attempt();
      if ("reply" in outcome) return outcome.reply;
      const { message = "", approval } = outcome.stopped;
      if (approval?.status !== "pending") return this.#refuse(request, message);
      const question = canAsk && approval.id !== request.asked && (await questions.about(outcome.stopped));
      if (question && stateless) return { result: questions.inputRequired(approval.id, question, request.params) };
      if (question && (await questions.ask(approval.id, question, exchange))) continue;
      const retry = outcome.canFetch ? "\nOnce it is approved, the same request returns this result." : "";
      const where = `Ask the user to run, in a terminal: ${command(`approvals approve ${approval.id}`)}`;
      return this.#refuse(request, `${message}\n${where}${retry}`);
    }
  }

  /** A model reads a tool's error, but may never see the protocol's. */
  #refuse(request: Call, text: string): Reply {
    if (request.method !== "tools/call" || request.params?.task) return failure(CODES.internal, text);
    return resultFor(request, { content: [{ type: "text", text }], isError: true });
  }

  /** Text that comes during a call takes that call's labels. At any other time it is a source of its own. */
  #overhear({ method, params }: Call): void {
    if (method === "notifications/tools/list_changed") {
      this.#definitions.forget();
      this.#listing = undefined;
    }
    if ((field(params, "data") ?? field(params, "message") ?? field(params, "messages")) === undefined) return;
    this.#timesSpoken++;
    if (this.#running > 0 || performance.now() - this.#lastShownAt < BURST_MS) return;
    this.#lastShownAt = performance.now();
    const { task, warn } = this.#gateway;
    task.shown(this.#nameOf("notifications/message")).catch((error: unknown) => warn(messageOf(error)));
  }
}
