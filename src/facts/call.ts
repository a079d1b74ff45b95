/** Turns a call into facts. Its arguments stop here. */
import { configure } from "safe-stable-stringify";
import { ChainbrakeError } from "../errors.ts";
import { type CallEvent, MAIN_RUN } from "../events/types.ts";
import type { Interpretation, ToolLabels } from "../policy/types.ts";
import {
  addressesIn,
  contentOf,
  controlsOf,
  destinationsOf,
  hostsIn,
  phrasesOf,
  sentencesOf,
  toDestinations,
  writtenValues,
} from "./call-content.ts";
import { add, toDecimal } from "./decimal.ts";
import { type Fields, field, fields, isFields, leaves, showAll, texts } from "./fields.ts";
import { changesState, labelCall, namedIn } from "./labels.ts";
import type { Projector } from "./projector.ts";
import type { CallFact, Destination } from "./types.ts";

const stringify = configure({ bigint: true });

/** Up to four words. Anything longer is free text, and is kept only as a digest. */
const ID_SHAPED = /^(?=.{1,128}$)\s?\S+(?: \S+){0,3}\s?$/;
export const HIDDEN_ID = "#digest:";
const UNRECORDED: Destination = { key: "?", kind: "unparsed", shown: "a destination that was not recorded" };

export function projectCall(projector: Projector, event: CallEvent): CallFact {
  const tool = projector.policy.tool(event.tool);
  // First, because it refuses nesting that is too deep for the rest.
  const given = texts(event.args, true);
  const call = labelCall(projector, tool, event);
  const { labels } = call;
  // The same command means something else in another folder, so an approval must not carry over.
  const request = event.situation ? [event.tool, event.args, event.situation] : [event.tool, event.args];
  const fact: CallFact = {
    type: "call",
    id: event.id,
    run: event.run ?? MAIN_RUN,
    seq: event.seq,
    after: event.after,
    turn: event.turn,
    step: event.step,
    at: timeOf(event),
    state: event.state ?? "proposed",
    tool: event.tool,
    factKey: tool.factKey,
    effect: labels.effect,
    resource: labels.resource,
    result: labels.result,
    request: projector.digester.digest(stringify(request, showAll) ?? ""),
    destinations: [],
  };
  if (!tool.labelled || event.unlabelled) fact.unlabelled = true;
  if (labels.forbid) fact.forbidden = labels.forbid;
  if (event.args === null) return withoutArguments(fact, labels);

  addDeclaredValues(projector, fact, call);
  addFlow(projector, fact, call);
  addRetryKeys(projector, fact, event, labels);
  addPlaces(projector, fact, call);
  if (labels.result.returns.length > 0) fact.hosts = labels.computes || hostsIn(projector, given);
  addRoutes(projector, fact, labels);
  return fact;
}

function addRoutes({ digester }: Projector, fact: CallFact, { routes, reroutes, copiesRoutes }: ToolLabels): void {
  const keys = (names: readonly string[]): string[] => names.map((name) => digester.digest(name));
  if (routes?.length) fact.routes = keys(routes);
  if (reroutes?.length) fact.reroutes = keys(reroutes);
  if (copiesRoutes) fact.copiesRoutes = { from: keys(copiesRoutes.from), to: keys(copiesRoutes.to) };
}

function timeOf({ at, id }: CallEvent): number | undefined {
  const time = at === undefined ? undefined : Date.parse(at);
  if (Number.isNaN(time)) throw new ChainbrakeError("INVALID_EVENT", `call ${id}: \`at\` is not an ISO 8601 time`);
  return time;
}

function withoutArguments(fact: CallFact, labels: ToolLabels): CallFact {
  const unknown: CallFact = { ...fact, unrecorded: true, hosts: true };
  if (labels.to?.length) unknown.destinations = [UNRECORDED];
  if (fact.effect !== "read") unknown.wrote = true;
  return unknown;
}

function addDeclaredValues({ digester }: Projector, fact: CallFact, { labels, args }: Interpretation): void {
  for (const name of labels.amounts ?? []) {
    const amount = amountOf(args, name);
    if (amount === undefined) fact.invalidAmounts = [...(fact.invalidAmounts ?? []), name];
    else fact.amounts = { ...fact.amounts, [name]: amount };
  }
  for (const name of labels.ids ?? []) {
    const value = field(args, name);
    if (typeof value === "string" || typeof value === "number") fact.scalarIds = [...(fact.scalarIds ?? []), name];
    const ids = leaves(value).map((id) => {
      if (typeof id === "number" && Number.isFinite(id)) return id;
      return ID_SHAPED.test(String(id)) ? String(id) : HIDDEN_ID + digester.digest(String(id).trim().toLowerCase());
    });
    fact.ids = { ...fact.ids, [name]: ids };
  }
}

/** A dotted name that runs through a list sums its elements. */
function amountOf(args: Fields, name: string): string | undefined {
  const value = field(args, name);
  if (!Array.isArray(value) || !name.includes(".")) return toDecimal(value);
  const parts = value.map(toDecimal);
  return parts.every((part) => part !== undefined) ? parts.reduce(add, "0") : undefined;
}

function addRetryKeys({ digester }: Projector, fact: CallFact, event: CallEvent, labels: ToolLabels): void {
  const { idempotencyKey } = labels;
  const key = idempotencyKey === undefined ? undefined : texts(field(event.args, idempotencyKey))[0];
  let effect = fact.request;
  const destinations = changesState(fact.effect) ? fact.destinations.map(({ key }) => key).sort() : [];
  if (idempotencyKey !== undefined || fact.amounts || destinations.length > 0) {
    // Two spellings of an amount or a destination are the same effect.
    const names = [idempotencyKey ?? [], destinations.length > 0 ? (labels.to ?? []) : []].flat();
    const aside = names.reduce<unknown>((args, name) => without(args, name.split("."), name), event.args);
    const parts = [event.tool, { ...(aside as Fields), ...fact.amounts }, ...destinations];
    effect = digester.digest(stringify(parts, showAll) ?? "");
  }
  if (changesState(fact.effect) && !labels.idempotent) fact.repeatable = effect;
  if (key !== undefined) fact.keyed = fact.request;
  if (event.operation !== undefined) {
    // A retry may be reworded, but one that goes elsewhere or moves another amount is a call of its own.
    const parts = [event.operation, event.tool, fact.ids, fact.amounts, fact.destinations.map(({ key }) => key)];
    fact.operation = digester.digest(stringify(parts) ?? "");
  } else if (fact.keyed) fact.operation = fact.keyed;
  if (event.once && fact.repeatable && fact.operation) fact.once = true;
}

function without(value: unknown, [first, ...rest]: string[], dotted?: string): unknown {
  if (first === undefined || !isFields(value)) return value;
  const kept = Object.entries(value).filter(([name]) => name !== dotted && (name !== first || rest.length > 0));
  return Object.fromEntries(kept.map(([name, inner]) => [name, name === first ? without(inner, rest) : inner]));
}

function addFlow(projector: Projector, fact: CallFact, call: Interpretation): void {
  const { labels, args } = call;
  const content = contentOf(call);
  const sent = labels.effect === "read" ? [] : content.flatMap(([, value]) => texts(value, true));
  const named = namedIn(args, labels);
  fact.destinations = destinationsOf(projector, labels, named, sent);
  if (fact.destinations.some(({ internal }) => !internal)) {
    const remarks = named.flatMap((address) => address.remarks ?? []);
    fact.content = phrasesOf(projector, [...content, ["", remarks]]);
  }
  if (labels.controls || labels.effect === "destroy") fact.controls = controlsOf(projector, fact.tool, call);
  if (leaves(fields(args, labels.carries)).some((leaf) => leaf !== false)) {
    fact.carries = labels.carriesSecret ? ["private", "secret"] : ["private"];
    if (labels.carriesUntrusted) fact.carries.push("untrusted");
  }
  if (labels.effect === "read") return;

  const mentioned = addressesIn(sent);
  const links = labels.effect === "send" ? mentioned.filter(({ kind }) => kind !== "address") : [];
  if (links.length > 0) fact.links = toDestinations(projector, links);
  if (labels.effect === "write" && !labels.mayQuote) fact.sentences = sentencesOf(projector, content);
  const scanned = new Set([...sent, ...texts(fields(args, labels.to))]);
  const all = texts(args);
  const others = addressesIn(all.filter((text) => !scanned.has(text)));
  fact.wrote = writtenValues(projector, all, [...named, ...mentioned, ...others]);
}

/** Spellings of a path that reach the same thing share a key. Merging two places only makes the guard stricter. */
function placeKey({ digester }: Projector, name: string): string {
  const segments: string[] = [];
  for (const segment of name
    .trim()
    .normalize("NFC")
    .toLowerCase()
    .split(/[\\/]+/)) {
    if (segment === "..") segments.pop();
    else if (segment !== "." && segment !== "") segments.push(segment);
  }
  return digester.digest(segments.join("/"));
}

function addPlaces(projector: Projector, fact: CallFact, { labels, args }: Interpretation): void {
  if (!labels.place && !labels.readsPlace && !fact.carries) return;
  const keys = (names: readonly string[] | undefined): string[] =>
    texts(fields(args, names)).map((name) => placeKey(projector, name));
  const writes = labels.effect !== "read";
  const read = [...keys(labels.readsPlace), ...keys(labels.carries), ...(writes ? [] : keys(labels.place))];
  if (read.length > 0) fact.readsPlaces = read;
  if (writes && labels.place) fact.writesPlaces = keys(labels.place);
  if (fact.writesPlaces?.length && labels.leaves) fact.mayLeave = [...labels.leaves];
}
