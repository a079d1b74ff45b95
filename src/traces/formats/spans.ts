/** OpenTelemetry GenAI and OpenInference spans. A chain is one trace, or all the traces of one conversation. */
import { MAIN_RUN } from "../../events/types.ts";
import { ChainBuilder } from "../chain-builder.ts";
import { callsOf, type TimedCall } from "../spans/calls.ts";
import { conversationOf, inputOf, requestOf } from "../spans/conventions.ts";
import { type Step, stepsOf } from "../spans/runs.ts";
import { isEnvelope, type Span, spansIn } from "../spans/span.ts";
import type { Chain, Format, Importer, TaskNamer } from "../types.ts";
import { distinctNames, invalid, isoTime } from "../values.ts";

/** `order` settles a tie in time. */
interface Moment {
  time: number;
  order: number;
  add(): void;
}

/** Only the first input counts: later "user" messages may be a framework's, or a tool's output. */
function promptsOf(steps: Step[]): string[] {
  for (const { span, kind, instructed } of steps) {
    if (kind === "tool") break;
    const words = instructed ? [] : inputOf(span).map((message) => message.words.join("\n"));
    const request = kind === "agent" && !instructed ? requestOf(span) : undefined;
    const prompts = (request ? [request] : words).filter((text) => text && !text.startsWith("Observation:"));
    if (prompts.length > 0) return prompts;
  }
  return [];
}

/** Calls are parallel if they overlap, or if one reply proposed them. */
function momentsOf(calls: TimedCall[], chain: ChainBuilder): Moment[] {
  const lastOfReply = new Map(calls.map((timed, index) => [timed.reply ?? timed, index]));
  const turns = new Map<string, { end: number; reply: unknown }>();
  return calls.flatMap((timed, index) => {
    const { call, result, run, start, end, reply = timed } = timed;
    const turn = turns.get(run);
    const joins = turn !== undefined && (start < turn.end || turn.reply === reply);
    turns.set(run, { end: Math.max(end, turn?.end ?? 0), reply });
    const last = lastOfReply.get(reply) ?? index;
    const addCall = (): void => {
      if (!joins) chain.startTurn(run);
      chain.call({ ...call, at: start > 0 ? isoTime(start) : undefined }, run);
    };
    const addResult = (): void =>
      chain.result({ ...(result ?? { state: "unobserved" }), id: call.id, tool: call.tool });
    return [
      { time: start, order: 2 * index, add: addCall },
      { time: Math.max(end, calls[last]?.start ?? 0), order: 2 * last + 1, add: addResult },
    ];
  });
}

function chainOf(traces: Span[][], name: string | undefined, nameTask: TaskNamer): Chain[] {
  const nameRun = distinctNames();
  nameRun(MAIN_RUN);
  const stepsOfTraces = traces.map((spans) => stepsOf(spans, nameRun)).filter((steps) => steps.length > 0);
  if (stepsOfTraces.length === 0) return [];

  const chain = new ChainBuilder({ task: nameTask(name) });
  const nameCall = distinctNames();
  const said = new Set<string>();
  for (const steps of stepsOfTraces) {
    for (const prompt of promptsOf(steps)) {
      if (!said.has(prompt)) chain.prompt(prompt);
      said.add(prompt);
    }
    const calls = callsOf(steps);
    for (const [index, { call }] of calls.entries()) call.id = nameCall(call.id ?? `call-${index + 1}`);
    const moments = momentsOf(calls, chain);
    for (const { span, run, delegatedBy } of steps) {
      if (delegatedBy) moments.push({ time: span.start, order: -1, add: () => chain.delegate(run, delegatedBy) });
    }
    for (const moment of moments.sort((left, right) => left.time - right.time || left.order - right.order))
      moment.add();
  }
  return [chain.finish()];
}

function importer(nameTask: TaskNamer): Importer {
  /** By trace and span id, since an exporter that retries sends a span twice. */
  const traces = new Map<string, Map<string, Span>>();
  return {
    add({ value }) {
      const spans = [...spansIn(value)];
      if (spans.length === 0 && !isEnvelope(value)) throw invalid("expected a span, with a span id");
      for (const span of spans) traces.set(span.trace, (traces.get(span.trace) ?? new Map()).set(span.id, span));
      return [];
    },
    finish() {
      const sorted = [...traces.values()].map((spans) => [...spans.values()].sort((a, b) => a.start - b.start));
      const nameOfChain = (spans: Span[]) => spans.values().map(conversationOf).find(Boolean) ?? spans[0]?.trace;
      return [...Map.groupBy(sorted, nameOfChain)].flatMap(([name, group]) => {
        group.sort(([left], [right]) => (left?.start ?? 0) - (right?.start ?? 0));
        return chainOf(group, name, nameTask);
      });
    },
  };
}

export const spans: Format = {
  name: "OpenTelemetry GenAI or OpenInference spans (OTLP/JSON, Tempo, Jaeger, flat lists)",
  recognises: (value) => !spansIn(value).next().done,
  importer,
};
