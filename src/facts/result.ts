/** Turns a result into facts. Its output stops here. */
import { MAX_READERS, MAX_VALUES_PER_EVENT } from "../bounds.ts";
import { ChainbrakeError } from "../errors.ts";
import type { ResultEvent } from "../events/types.ts";
import { type Address, parseAddress, parseAddresses } from "./addresses.ts";
import { texts } from "./fields.ts";
import { sentencePrint } from "./fingerprints.ts";
import { foundNothing, type Items, itemsOf, peopleOf, valuesOf } from "./items.ts";
import { findLinks } from "./links.ts";
import { holdsPassword, passwordKey } from "./passwords.ts";
import { isInternal, keyOf, type Projector } from "./projector.ts";
import type { CallFact, ResultFact } from "./types.ts";

/** What reading a result needs to know of its call. */
export interface Reading extends Pick<CallFact, "result" | "hosts"> {
  /** It reads a place where untrusted content was written. */
  tainted: boolean;
}

const textOf = (value: unknown): string => (typeof value === "string" ? value : texts(value, true).join("\n"));

export function projectResult(projector: Projector, event: ResultEvent, reading: Reading | undefined): ResultFact {
  try {
    return readResult(projector, event, reading);
  } catch (error) {
    // The call has run, so an output too deep to read cannot be refused. It counts as one that was not recorded.
    if (!(error instanceof ChainbrakeError)) throw error;
    return readResult(projector, { ...event, output: undefined }, reading);
  }
}

function readResult(projector: Projector, event: ResultEvent, reading: Reading | undefined): ResultFact {
  const { id, state, output } = event;
  const fact: ResultFact = { type: "result", id, state, labels: [] };
  if (!reading || state === "denied") return fact;
  const { result, tainted } = reading;
  if (output !== undefined && foundNothing(output, result)) return { ...fact, empty: true };

  const untrusted = result.returns.includes("untrusted");
  fact.labels = state === "succeeded" ? [...result.returns] : untrusted ? ["untrusted"] : [];
  if (output === undefined) fact.inferred = true;
  if (output === undefined || state !== "succeeded" || tainted) {
    // Nothing says who wrote it or may read it.
    if (!untrusted && !tainted) return fact;
    fact.unknownAuthor = true;
    if (output !== undefined) fact.sentences = sentencePrint(textOf(output), projector.digester);
    return fact;
  }
  if (fact.labels.length === 0 && !result.vouches) return fact;

  const items = itemsOf(output, result);
  if (result.readers) fact.readers = commonReaders(projector, items, result.readers);
  const trusted = untrusted ? sortByAuthor(projector, fact, items, reading) : items.items;
  addVouches(projector, fact, { ...items, items: trusted }, reading);
  return fact;
}

function commonReaders(projector: Projector, { items, prefix }: Items, names: readonly string[]): string[] {
  let common: Address[] | undefined;
  for (const item of items) {
    const readers = peopleOf(item, names, prefix).filter(({ kind }) => kind !== "unparsed");
    const here = new Set(readers.map(({ canonical }) => canonical));
    common = common?.filter(({ canonical }) => here.has(canonical)) ?? readers.slice(0, MAX_READERS);
    if (common.length === 0) break;
  }
  return [...new Set(common?.map((reader) => keyOf(projector, reader)))];
}

/** Notes the outsiders and what they wrote, and returns the items that only insiders could have written. */
function sortByAuthor(
  projector: Projector,
  fact: ResultFact,
  { items, prefix }: Items,
  { result }: Reading,
): unknown[] {
  if (result.insiders) return items;
  const byInsiders: unknown[] = [];
  const foreign: string[] = [];
  const outsiders = new Set<string>();
  for (const item of items) {
    const authors = peopleOf(item, result.author, prefix);
    const others = authors.filter((author) => !isInternal(projector, author));
    if (authors.length > 0 && others.length === 0) {
      byInsiders.push(item);
      continue;
    }
    foreign.push(textOf(item));
    if (authors.length === 0) fact.unknownAuthor = true;
    for (const author of others) {
      if (author.kind === "unparsed" || outsiders.size >= MAX_VALUES_PER_EVENT) fact.unknownAuthor = true;
      else outsiders.add(keyOf(projector, author));
    }
  }
  if (outsiders.size > 0) fact.outsiders = [...outsiders];
  if (foreign.length > 0) fact.sentences = sentencePrint(foreign.join("\n"), projector.digester);
  return byInsiders;
}

function addVouches(projector: Projector, fact: ResultFact, { items, prefix }: Items, reading: Reading): void {
  const keys = (addresses: Address[]): string[] =>
    [...new Set(addresses.map(({ canonical }) => canonical))]
      .slice(0, MAX_VALUES_PER_EVENT)
      .map((canonical) => projector.digester.digest(canonical));

  if (reading.result.vouches) {
    const values = items.map((item) => valuesOf(item, reading.result.vouches, prefix));
    const listed = parseAddresses(values).filter(({ host }) => host);
    // Whole as well as split, since a name may hold a comma.
    fact.vouches = keys([...listed, ...texts(values).map(parseAddress)]);
    const passwordFields = reading.result.vouches.filter((name) => holdsPassword(name));
    const passwords = texts(items.map((item) => valuesOf(item, passwordFields, prefix)));
    for (const password of passwords.slice(0, MAX_VALUES_PER_EVENT))
      fact.vouches.push(passwordKey(projector, password));
  }
  if (fact.labels.length === 0 || reading.hosts === true || items.length === 0) return;
  const echoed = new Set(reading.hosts);
  const isEcho = (host: string): boolean => {
    const labels = host.split(".");
    return labels.some((_, from) => echoed.has(projector.digester.digest(labels.slice(from).join("."))));
  };
  const links = findLinks(textOf(items.length === 1 ? items[0] : items), MAX_VALUES_PER_EVENT);
  const own = links.filter(({ host }) => host && (echoed.size === 0 || !isEcho(host)));
  if (own.length > 0) fact.links = keys(own);
}
