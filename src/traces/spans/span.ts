/** Takes spans out of their envelopes: OTLP/JSON, Tempo, Jaeger, and the flat lists that SDKs write. */
import { checkNesting } from "../../facts/fields.ts";
import { type Fields, fieldsOf, isFields, nameOf, objectsOf, wordOf } from "../values.ts";

export interface Span {
  trace: string;
  id: string;
  parent: string | undefined;
  name: string;
  /** Epoch milliseconds, with a fraction. `end` is left out while the span is open. */
  start: number;
  end: number | undefined;
  /** By dotted name. */
  attributes: Map<string, unknown>;
  events: { name: unknown; attributes: Map<string, unknown> }[];
  /** The text of its error, if it ended in one. */
  error: string | undefined;
}

const ENVELOPES = [
  "resourceSpans",
  "resource_spans",
  "batches",
  "scopeSpans",
  "scope_spans",
  "instrumentationLibrarySpans",
  "traces",
  "trace",
  "data",
  "spans",
];

/** An OTLP value is wrapped in its type; Jaeger's is bare. */
function unwrap(value: unknown): unknown {
  if (!isFields(value)) return value;
  const [type = "", inner] = Object.entries(value)[0] ?? [];
  const { values } = fieldsOf(inner);
  if (type.startsWith("array")) return objectsOf(values).map(unwrap);
  if (type.startsWith("kvlist"))
    return Object.fromEntries(objectsOf(values).map((e) => [wordOf(e.key), unwrap(e.value)]));
  return type.startsWith("int") ? Number(nameOf(inner)) : inner;
}

/** Some exporters nest what the conventions name with dots. */
function addAttribute(attributes: Map<string, unknown>, name: string, value: unknown, depth: number): void {
  if (value === null || value === undefined) return;
  attributes.set(name, value);
  if (typeof value !== "object" || depth === 0) return;
  for (const [key, inner] of Object.entries(value)) addAttribute(attributes, `${name}.${key}`, inner, depth - 1);
}

function attributesOf(raw: Fields): Map<string, unknown> {
  const given = raw.attributes ?? raw.tags ?? raw.fields;
  const attributes = new Map<string, unknown>();
  const add = (name: string, value: unknown): void => addAttribute(attributes, name, value, 8);
  for (const { key, value } of objectsOf(given)) add(wordOf(key), unwrap(value));
  for (const [key, value] of Object.entries(fieldsOf(given))) add(key, value);
  for (const key of Object.keys(raw)) if (key.startsWith("attributes.")) add(key.slice("attributes.".length), raw[key]);
  return attributes;
}

/** Exporters count in seconds down to nanoseconds, and a date's size tells which. */
function milliseconds(time: unknown): number | undefined {
  if (Array.isArray(time)) return Number(nameOf(time[0])) * 1e3 + Number(nameOf(time[1])) / 1e6;
  if (typeof time === "string" && !/^[\d.]+$/.test(time)) {
    const belowMilliseconds = Number(`0.${/\.\d{3}(\d+)/.exec(time)?.[1] ?? 0}`);
    return Date.parse(time) + belowMilliseconds || undefined;
  }
  const count = Number(nameOf(time));
  if (!(count > 0)) return undefined;
  return count > 1e17 ? count / 1e6 : count > 1e14 ? count / 1e3 : count > 1e11 ? count : count * 1e3;
}

function errorOf(raw: Fields, attributes: Span["attributes"], events: Span["events"]): string | undefined {
  const status = fieldsOf(raw.status);
  const code = status.code ?? status.status_code ?? raw.status_code ?? attributes.get("otel.status_code") ?? raw.status;
  const type = attributes.get("error.type");
  if (!/^2$|error/i.test(wordOf(code)) && attributes.get("error") !== true && !type) return undefined;
  const thrown = events.find((event) => event.name === "exception")?.attributes;
  const message = status.message ?? status.description ?? raw.status_message;
  const text = message || attributes.get("otel.status_description") || thrown?.get("exception.message");
  return [type ?? thrown?.get("exception.type"), text].filter(nameOf).join(": ");
}

function idOf(raw: Fields): string | undefined {
  return nameOf(raw.spanId ?? raw.spanID ?? raw.span_id ?? fieldsOf(raw.context).span_id ?? raw["context.span_id"]);
}

function spanOf(raw: Fields, id: string): Span {
  const attributes = attributesOf(raw);
  const events = objectsOf(raw.events ?? raw.span_events ?? raw.logs).map((event) => {
    const attributes = attributesOf(event);
    return { name: event.name ?? event.event_name ?? attributes.get("event"), attributes };
  });
  const start = milliseconds(raw.startTimeUnixNano ?? raw.start_time_unix_nano ?? raw.start_time ?? raw.startTime) ?? 0;
  const end = milliseconds(raw.endTimeUnixNano ?? raw.end_time_unix_nano ?? raw.end_time ?? raw.endTime);
  const trace = raw.traceId ?? raw.traceID ?? raw.trace_id ?? fieldsOf(raw.context).trace_id ?? raw["context.trace_id"];
  const parent = raw.parent ?? raw.parentSpanContext ?? objectsOf(raw.references)[0];
  return {
    trace: wordOf(trace),
    id,
    parent: nameOf(raw.parentSpanId ?? raw.parent_span_id ?? raw.parent_id) ?? idOf(fieldsOf(parent)),
    name: wordOf(raw.name ?? raw.operationName),
    start,
    end: end ?? (typeof raw.duration === "number" ? start + raw.duration / 1e3 : undefined),
    attributes,
    events,
    error: errorOf(raw, attributes, events),
  };
}

export function* spansIn(value: unknown, depth = 0): Generator<Span> {
  checkNesting(depth);
  if (Array.isArray(value)) for (const item of value) yield* spansIn(item, depth + 1);
  if (!isFields(value)) return;
  const id = idOf(value);
  if (id !== undefined) yield spanOf(value, id);
  else for (const envelope of ENVELOPES) yield* spansIn(value[envelope], depth + 1);
}

/** True of an export that holds no span too. */
export function isEnvelope(value: unknown): boolean {
  return ENVELOPES.some((envelope) => envelope in fieldsOf(value));
}
