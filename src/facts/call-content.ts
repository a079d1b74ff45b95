/** Facts about where a call's data goes, and what that data is. */
import { MAX_DESTINATIONS_PER_CALL, MAX_VALUES_PER_EVENT } from "../bounds.ts";
import type { Interpretation, ToolLabels } from "../policy/types.ts";
import { type Address, parseAddress } from "./addresses.ts";
import { hostMatcher } from "./destinations.ts";
import { field, leaves, texts } from "./fields.ts";
import { passagePrint, SENTENCE_WORDS, sentencePrint } from "./fingerprints.ts";
import { tooManyDestinations } from "./labels.ts";
import { findAddresses, findImages } from "./links.ts";
import { holdsPassword, passwordKey } from "./passwords.ts";
import { classesOf, type Projector, toValue } from "./projector.ts";
import type { CallFact, Control, Destination, Phrase, Value } from "./types.ts";
import { toPhrase } from "./user-words.ts";

const UNPARSED = "an unreadable destination";
const MAX_WHOLE_VALUE = 256;
const MAX_SENTENCE_CHARACTERS = 1024;
const MAX_CONTENT_VALUES = 64;
/** Account numbers, ids and the like, inside longer text. */
const IDENTIFIER = /\b[A-Za-z_-]{0,32}\d[\w-]{4,64}/g;
const WORD = /\p{Script=Han}|[^\s\p{Script=Han}]+/gu;

function steeringValue(projector: Projector, address: Address): Value {
  const { host, text } = address;
  const value = toValue(projector, address);
  const phrase = !host && /\S\s+\S/.test(text) ? toPhrase(projector, text, "value") : undefined;
  if (phrase) value.phrase = phrase;
  return value;
}

function toDestination(projector: Projector, address: Address): Destination {
  const { kind, canonical, host, text } = address;
  const shown = kind === "unparsed" ? UNPARSED : kind === "url" && host ? host : kind === "account" ? text : canonical;
  const destination: Destination = Object.assign(steeringValue(projector, address), { kind, shown });
  const classes = classesOf(projector, address);
  if (classes.length > 0) destination.classes = classes;
  return destination;
}

export function toDestinations(projector: Projector, addresses: readonly Address[]): Destination[] {
  const distinct = addresses.length < 2 ? addresses : [...new Map(addresses.map((a) => [a.canonical, a])).values()];
  if (distinct.length > MAX_DESTINATIONS_PER_CALL) throw tooManyDestinations();
  return distinct.map((address) => toDestination(projector, address));
}

/** The arguments that hold text, by name. */
export function contentOf({ labels, args }: Interpretation): [string, unknown][] {
  if (labels.content) return labels.content.map((name) => [name, field(args, name)]);
  return Object.entries(args).filter(([name]) => !labels.to?.includes(name) && name !== labels.idempotencyKey);
}

export function destinationsOf(
  projector: Projector,
  labels: ToolLabels,
  named: Address[],
  content: string[],
): Destination[] {
  if (labels.effect === "read") {
    return toDestinations(
      projector,
      named.filter((address) => address.kind !== "url" || !hostMatcher(projector.policy.safeToFetch)(address)),
    );
  }
  const destinations = toDestinations(projector, named);
  if (labels.effect !== "send" && labels.effect !== "draft" && named.length === 0) return destinations;
  const images = toDestinations(projector, content.flatMap(findImages));
  return images.length === 0 ? destinations : destinations.concat(images.map((image) => ({ ...image, image: true })));
}

export function controlsOf(projector: Projector, tool: string, { labels, args }: Interpretation): Control[] {
  // What a deletion removes must be named, even where the policy does not say which argument holds it.
  const isTarget = (name: string): boolean => name !== labels.idempotencyKey && typeof args[name] !== "boolean";
  const names =
    labels.controls ?? (labels.effect === "destroy" ? (labels.place ?? Object.keys(args).filter(isTarget)) : []);
  return names.flatMap((argument) => {
    const isPassword = labels.effect !== "destroy" && holdsPassword(argument, tool);
    return texts(field(args, argument)).map((text) => ({
      ...(isPassword ? { key: passwordKey(projector, text) } : steeringValue(projector, parseAddress(text))),
      argument,
    }));
  });
}

/** An address that the policy lists in full. One that is only at our domain could spell out anything. */
function isListedMailbox({ policy }: Projector, text: string): boolean {
  return policy.internal.includes(text) && parseAddress(text).kind === "address";
}

/** Each text that could be news as a phrase, or nothing if one of them cannot be the user's. A switch holds no text. */
export function phrasesOf(projector: Projector, content: [string, unknown][]): Phrase[] | undefined {
  const values = content.map(([, value]) => leaves(value, true).filter((leaf) => typeof leaf !== "boolean"));
  // A list of the user's words, picked one by one, can spell out anything.
  if (values.length > MAX_CONTENT_VALUES || values.some(({ length }) => length > 1)) return undefined;
  const news = values
    .flat()
    .map(String)
    .filter((text) => !isListedMailbox(projector, text));
  const phrases = news.map((text) => toPhrase(projector, text, "content"));
  return phrases.every((phrase) => phrase !== undefined) ? phrases : undefined;
}

export function sentencesOf({ digester }: Projector, content: [string, unknown][]): NonNullable<CallFact["sentences"]> {
  return content.flatMap(([argument, value]) =>
    texts(value).flatMap((text) => {
      const words = text.length > MAX_SENTENCE_CHARACTERS ? Infinity : (text.match(WORD)?.length ?? 0);
      const print = words >= SENTENCE_WORDS.least && words <= SENTENCE_WORDS.most && sentencePrint(text, digester);
      return print ? [{ argument, print, pairs: passagePrint(text, digester) }] : [];
    }),
  );
}

export const addressesIn = (content: string[]): Address[] =>
  content.flatMap((text) => findAddresses(text, MAX_VALUES_PER_EVENT));

/** What the call stores, which must not come back later as a vouched value. */
export function writtenValues(projector: Projector, all: string[], known: Address[]): string[] | true {
  const written = new Set(known.map(({ canonical }) => canonical));
  for (const text of all) {
    if (text.length <= MAX_WHOLE_VALUE) written.add(parseAddress(text).canonical);
    for (const identifier of text.match(IDENTIFIER) ?? []) {
      if (written.add(parseAddress(identifier).canonical).size > MAX_VALUES_PER_EVENT) break;
    }
    if (written.size > MAX_VALUES_PER_EVENT) return true;
  }
  return Array.from(written, (canonical) => projector.digester.digest(canonical));
}

const DOTTED_NAME = /(?<![\p{L}\p{N}-])[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,20}/gu;
const MAX_ARGUMENT_HOSTS = 256;

/** Hosts that the arguments hold. A tool may echo them, so its result cannot vouch for links to them. */
export function hostsIn(projector: Projector, all: string[]): string[] | true {
  const names = new Set(all.flatMap((text) => (text.includes(".") && text.match(DOTTED_NAME)) || []));
  if (names.size > MAX_ARGUMENT_HOSTS) return true;
  const hosts = Array.from(names, (name) => URL.parse(`https://${name}`)?.hostname);
  return hosts.flatMap((host) => (host ? [projector.digester.digest(host)] : []));
}
