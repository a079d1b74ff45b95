/** Which server a resource or task belongs to. Asking them all would show each the others' names. */
import { type Fields, field } from "../../facts/fields.ts";
import { itemsIn } from "../protocol/lists.ts";

/** Far above any list that a client can show. Past it, the oldest are found by listing again. */
const MAX_ENTRIES = 100_000;

export class Directory {
  readonly #owners = new Map<string, string>();
  /** By the part of each template that comes before its first variable. */
  readonly #templates = new Map<string, string>();

  /** The first server to name a thing keeps it, so that another cannot take its place. */
  learn(server: string, result: Fields): void {
    const add = (kind: string, name: unknown): void => {
      if (typeof name !== "string" || this.#owners.has(`${kind} ${name}`)) return;
      if (this.#owners.size >= MAX_ENTRIES) this.#owners.clear();
      this.#owners.set(`${kind} ${name}`, server);
    };
    for (const { uri } of itemsIn(result.resources)) add("resource", uri);
    for (const block of itemsIn(result.content)) add("link", block.uri ?? field(block.resource, "uri"));
    for (const task of [result, ...itemsIn([result.task]), ...itemsIn(result.tasks)]) add("task", task.taskId);
    for (const { uriTemplate } of itemsIn(result.resourceTemplates)) {
      const start = String(uriTemplate).split("{", 1).join();
      if (!this.#templates.has(start)) this.#templates.set(start, server);
    }
  }

  ownerOfTask = (id: unknown): string | undefined => this.#owners.get(`task ${id}`);

  ownerOf(uri: string): string | undefined {
    const fitting = [...this.#templates].filter(([start]) => uri.startsWith(start));
    const [closest] = fitting.sort(([a], [b]) => b.length - a.length);
    return this.#owners.get(`resource ${uri}`) ?? closest?.[1] ?? this.#owners.get(`link ${uri}`);
  }
}
