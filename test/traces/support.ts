import { join } from "node:path";
import { parseTrace, readTrace } from "../../src/traces/index.ts";
import { tempFolder } from "../support/cli.ts";

export const itemsAt = async (path) => (await Array.fromAsync(readTrace(path))).flat();
export const read = (content) => itemsAt(join(tempFolder({ "trace.jsonl": content }), "trace.jsonl"));
export const eventsOf = (items) => items.filter((item) => item.kind === "event").map((item) => item.event);
export const imported = (value) => eventsOf(parseTrace(typeof value === "string" ? value : JSON.stringify(value)));
export const callsOf = (events) => events.filter((event) => event.type === "call");
export const promptsOf = (events) => events.map((event) => event.prompt ?? event.text).filter(Boolean);

/** Each delegation, call and result in a few words; a result is named after its call's tool. */
export function outline(events) {
  const tools = new Map(callsOf(events).map((call) => [call.id, call.tool]));
  return events.flatMap((event) => {
    if (event.type === "delegate") return `${event.parent} > ${event.run}`;
    if (event.type === "call") return event.run ? `${event.run}: ${event.tool}` : event.tool;
    return event.type === "result" ? `${tools.get(event.id)} ${event.state}` : [];
  });
}
