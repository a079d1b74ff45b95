/** Several servers as one. Tools and prompts take their server's name as a prefix; resources keep their URIs. */
import { type Fields, field, isFields } from "../../facts/fields.ts";
import { allPages, within } from "../protocol/lists.ts";
import { type Call, CODES, envelopeOf, type Failure, failure, type Reply } from "../protocol/messages.ts";
import type { Exchange, Server } from "../protocol/types.ts";
import { Directory } from "./directory.ts";
import { listenToAll } from "./listen.ts";
import { JOINT, mergeDiscoveries, mergeHandshakes, mergeLists, type Named } from "./merge.ts";

/** One server that hangs must not keep the others from a client, which waits 60 seconds. */
const SLOWEST_MS = 45_000;

const LISTS = new Map([
  ["tools/list", "tools"],
  ["prompts/list", "prompts"],
  ["resources/list", "resources"],
  ["resources/templates/list", "resourceTemplates"],
  ["tasks/list", "tasks"],
]);

const isFailure = (value: object): value is Failure => "error" in value;

export class Hub implements Server {
  readonly ended: Promise<string>;
  readonly #servers: ReadonlyMap<string, Server>;
  readonly #warn: (message: string) => void;
  readonly #directory = new Directory();
  readonly #withResources = new Set<string>();
  #isClosing = false;

  constructor(servers: ReadonlyMap<string, Server>, warn: (message: string) => void) {
    this.#servers = servers;
    this.#warn = warn;
    const ends = [...servers.values()].map(({ ended }) => ended.then((cause) => this.#isClosing || warn(cause)));
    this.ended = Promise.all(ends).then(() => "Every server has ended.");
  }

  async request(request: Call, exchange: Exchange): Promise<Reply> {
    const { method, params = {} } = request;
    if (LISTS.has(method)) return this.#list(request, exchange);
    switch (method) {
      case "initialize":
        return this.#askAll(request, exchange, mergeHandshakes);
      case "server/discover":
        return this.#discover(request, exchange);
      case "ping":
      case "logging/setLevel":
        return this.#askAll(request, exchange, () => ({}));
      case "subscriptions/listen":
        return this.#listen(request, exchange);
      case "tools/call":
      case "prompts/get":
        return this.#byName(params.name, (name) => ({ method, params: { ...params, name } }), exchange);
      case "completion/complete": {
        const ref = isFields(params.ref) ? params.ref : {};
        if (ref.type !== "ref/prompt") return this.#byUri(ref.uri, request, exchange);
        return this.#byName(ref.name, (name) => ({ method, params: { ...params, ref: { ...ref, name } } }), exchange);
      }
    }
    if (method.startsWith("resources/")) return this.#byUri(params.uri, request, exchange);
    if (method.startsWith("tasks/")) return this.#send(this.#directory.ownerOfTask(params.taskId), request, exchange);
    return failure(CODES.methodNotFound, "Method not found");
  }

  notify(notification: Call): void {
    for (const server of this.#servers.values()) server.notify(notification);
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    await Promise.all([...this.#servers.values()].map((server) => server.close()));
  }

  async #send(name: string | undefined, request: Call, exchange: Exchange): Promise<Reply> {
    const server = this.#servers.get(name as string);
    const { uri } = request.params ?? {};
    if (!server) return { error: { code: CODES.invalidParams, message: "No server offers that.", data: { uri } } };
    const reply = await server.request(request, exchange);
    if ("result" in reply) this.#directory.learn(name as string, reply.result);
    return reply;
  }

  async #byName(given: unknown, requestFor: (name: string) => Call, exchange: Exchange): Promise<Reply> {
    const [server, ...own] = String(given).split(JOINT);
    if (own.length > 0 && this.#servers.has(server as string))
      return this.#send(server, requestFor(own.join(JOINT)), exchange);
    const prefixes = [...this.#servers.keys()].map((name) => name + JOINT).join(", ");
    return failure(CODES.invalidParams, `No server offers "${given}". A name starts with one of: ${prefixes}`);
  }

  async #byUri(uri: unknown, request: Call, exchange: Exchange): Promise<Reply> {
    return this.#send(await this.#ownerOf(String(uri), request, exchange), request, exchange);
  }

  async #ownerOf(uri: string, request: Call, exchange: Exchange): Promise<string | undefined> {
    const known = this.#directory.ownerOf(uri);
    if (known) return known;
    const params = envelopeOf(request);
    await Promise.all(
      ["resources/list", "resources/templates/list"].map((method) => this.#list({ method, params }, exchange)),
    );
    return this.#directory.ownerOf(uri) ?? (this.#withResources.size === 1 ? [...this.#withResources][0] : undefined);
  }

  /** What the servers that can answer say, or a failure if none can. */
  async #gather<Value extends object>(
    { method }: Call,
    ask: (server: Server) => Promise<Value | Failure>,
  ): Promise<Named<Value>[] | Failure> {
    const all = await Promise.all(
      [...this.#servers].map(async ([name, server]): Promise<Named<Value | Failure>> => [name, await ask(server)]),
    );
    for (const [name, answer] of all) {
      if (!isFailure(answer) || answer.fate === "unsent" || answer.error.code === CODES.methodNotFound) continue;
      this.#warn(`The server ${name} is left out of ${method}: ${answer.error.message}`);
    }
    const answered = all.filter((entry): entry is Named<Value> => !isFailure(entry[1]));
    return answered.length > 0 ? answered : (all[0]?.[1] as Failure);
  }

  async #askAll(request: Call, exchange: Exchange, merge: (results: Named<Fields>[]) => Fields): Promise<Reply> {
    const replies = await this.#gather(request, (server) => server.request(request, within(exchange, SLOWEST_MS)));
    if (isFailure(replies)) return replies;
    return { result: merge(replies.map(([name, reply]) => [name, (reply as { result: Fields }).result])) };
  }

  /** If one server needs the handshake, its error makes the client use that with all of them. */
  async #discover(request: Call, exchange: Exchange): Promise<Reply> {
    const results: Named<Fields>[] = [];
    const asking = [...this.#servers].map(
      ([name, server]) => [name, server.request(request, within(exchange, SLOWEST_MS))] as const,
    );
    for (const [name, answer] of asking) {
      const reply = await answer;
      if (isFailure(reply)) return reply;
      results.push([name, reply.result]);
    }
    return { result: mergeDiscoveries(results) };
  }

  /** In one page, since many clients read no further. */
  async #list(request: Call, exchange: Exchange): Promise<Reply> {
    if (request.params?.cursor !== undefined) return failure(CODES.invalidParams, "The cursor is not valid.");
    const lists = await this.#gather<Fields[]>(request, (server) =>
      allPages(server, request, within(exchange, SLOWEST_MS)),
    );
    if (isFailure(lists)) return lists;
    for (const [name, pages] of lists) {
      if (request.method === "resources/list") this.#withResources.add(name);
      for (const page of pages) this.#directory.learn(name, page);
    }
    return { result: mergeLists(LISTS.get(request.method) as string, lists) };
  }

  async #listen(request: Call, exchange: Exchange): Promise<Reply> {
    const { method, params } = request;
    const uris = field(params?.notifications, "resourceSubscriptions");
    const owners = new Map<unknown, string | undefined>();
    for (const uri of Array.isArray(uris) ? uris : [])
      owners.set(uri, await this.#ownerOf(String(uri), request, exchange));
    const requests = [...this.#servers].map(([name, server]): [Server, Call] => {
      if (!Array.isArray(uris)) return [server, request];
      const resourceSubscriptions = uris.filter((uri) => owners.get(uri) === name);
      return [
        server,
        {
          method,
          params: { ...params, notifications: { ...(params?.notifications as Fields), resourceSubscriptions } },
        },
      ];
    });
    return listenToAll(requests, exchange);
  }
}
