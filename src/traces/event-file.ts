/** Files of chainbrake's own events. Tasks may interleave and have no end marker, so a file is read twice. */
import { EVENT_TYPES, parseEvent } from "../events/schema.ts";
import { nearest } from "../nearest.ts";
import { DEFAULT_TENANT, type JsonRecord, type TraceItem } from "./types.ts";
import { fieldsOf, invalid, isFields, nameOf, placed } from "./values.ts";

/** Liberal, so that a faulty first event is reported as that, and not as an unknown format. */
export function looksLikeEvent(value: unknown): boolean {
  if (!isFields(value)) return false;
  if ("task" in value || ("tool" in value && "id" in value)) return true;
  return typeof value.type === "string" && nearest(value.type, EVENT_TYPES) !== undefined;
}

/** The task and tenant that the events so far have set. */
class Owners {
  latestTask: string | undefined;
  readonly #tenants = new Map<string, string>();

  declare(task: string, tenant: string | undefined): void {
    this.latestTask = task;
    if (tenant === undefined) this.#tenants.delete(task);
    else this.#tenants.set(task, tenant);
  }

  tenantOf(task: string): string {
    return this.#tenants.get(task) ?? DEFAULT_TENANT;
  }

  forget(task: string): void {
    this.#tenants.delete(task);
  }
}

/** The first reading: finds each task's last event, without validating. */
export class TaskEnds {
  readonly #owners = new Owners();
  readonly #last = new Map<string, number>();
  #count = 0;

  add({ value }: JsonRecord): void {
    const event = fieldsOf(value);
    const task = nameOf(event.task) ?? this.#owners.latestTask ?? "";
    if (event.type === "task") this.#owners.declare(task, nameOf(event.tenant));
    const tenant = this.#owners.tenantOf(task);
    this.#last.set(`${tenant.length}:${tenant}${task}`, this.#count++);
  }

  /** For each record, 1 if it is the last of its task. */
  marks(): Uint8Array {
    const marks = new Uint8Array(this.#count);
    for (const index of this.#last.values()) marks[index] = 1;
    return marks;
  }
}

/** The second reading: validates each event, and ends each task at its mark. */
export function eventReader(file: string, ends: Uint8Array): (records: JsonRecord[]) => TraceItem[] {
  const owners = new Owners();
  let index = 0;

  function read(value: unknown, line: number, items: TraceItem[]): void {
    const event = parseEvent(value, { task: owners.latestTask ?? "?" });
    if (event.type === "task") owners.declare(event.task, event.tenant);
    else if (owners.latestTask === undefined && nameOf(fieldsOf(value).task) === undefined) {
      throw invalid(`${event.type} event: "task" is missing, and no task event comes before it`);
    }
    const tenant = owners.tenantOf(event.task);
    items.push({ kind: "event", tenant, event, line });
    if (ends[index++]) {
      items.push({ kind: "end", tenant, task: event.task });
      owners.forget(event.task);
    }
  }

  return (records) => {
    const items: TraceItem[] = [];
    for (const { value, line } of records) {
      try {
        read(value, line, items);
      } catch (error) {
        throw placed(error, file, line);
      }
    }
    return items;
  };
}
