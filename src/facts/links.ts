/** Finds the links, addresses and images in text. */
import { decodeHTMLAttribute } from "entities/decode";
import { LinkifyIt } from "linkify-it";
import publicTlds from "tlds" with { type: "json" };
import { type Address, parseAddress } from "./addresses.ts";

const TLDS = [...publicTlds, "example", "test", "invalid", "internal", "local", "onion"];
const TLD_SET = new Set(TLDS);
/** Top-level domains that, with no scheme, `www.` or path, far more often end a file's name. */
const FILE_NAME = /^(?!www\.)[^/:?]+\.(?:md|py|sh|rs|pl|pm|ps|so|tf|mk|zip|mov|java|test|local)$/i;
const CANDIDATE = /\.([a-z\u00c0-\uffff]{2,63})|\/\/[^\s/]|\d\.\d{1,3}\.\d{1,3}\.\d/gi;
/** Markdown's marks around a whole word are no part of a link. */
const EMPHASISED = /^(\*{1,3}|`)([^*`]+)\1[.,;:!?]?$/;
const SPACE = /\s/g;
const EXPLICIT_URL = /\b(?:https?|ftp|wss?):\/\/[^\s<>"'`)\]]+/gi;

let linkify: LinkifyIt | undefined;

/** The link finder is slow on prose, so it sees only the words that could hold a link. */
function* candidateWords(text: string): Generator<string> {
  for (let from = 0, end = 0; ; ) {
    CANDIDATE.lastIndex = from;
    const match = CANDIDATE.exec(text);
    if (!match) return;
    from = CANDIDATE.lastIndex;
    const suffix = match[1]?.toLowerCase();
    if (suffix && suffix !== "xn" && !TLD_SET.has(suffix)) continue;
    let start = match.index;
    while (start > end && text.charCodeAt(start - 1) > 32) start--;
    SPACE.lastIndex = from;
    from = end = SPACE.exec(text)?.index ?? text.length;
    yield text.slice(start, end).replace(EMPHASISED, "$2");
  }
}

/** The URLs and e-mail addresses in text, up to `most` and one more. */
export function findAddresses(text: string, most: number): Address[] {
  const found: Address[] = [];
  for (const word of candidateWords(text)) {
    linkify ??= new LinkifyIt({ fuzzyLink: true, fuzzyEmail: true, fuzzyIP: true, urlAuth: true, tlds: TLDS });
    const matches = linkify.match(word) ?? [];
    for (const { raw, schema } of matches) {
      if (schema || !FILE_NAME.test(raw)) found.push(parseAddress(schema === "//" ? `https:${raw}` : raw));
    }
    // A browser opens more than the link finder accepts, such as a host written as one number.
    if (matches.length === 0) for (const url of word.match(EXPLICIT_URL) ?? []) found.push(parseAddress(url));
    if (found.length > most) break;
  }
  return found;
}

export const findLinks = (text: string, most: number): Address[] =>
  findAddresses(text, most).filter(({ kind }) => kind !== "address");

const EMBEDS =
  /!\[|<(?:img|image|picture|source|video|audio|iframe|embed|object|link|script|meta|input)\b|\burl\(|\bbackground\s*=|@import/i;
const INLINE_IMAGE = /!\[[^[\]]*\]\(\s*(?:<([^<>]*)>|([^\s()]*(?:\([^\s()]*\)[^\s()]*)*))/g;
const LINK_TARGET = /\]\(\s*<?([^\s()<>]+)|\]:\s*<?([^\s<>]+)/g;
const ATTRIBUTE =
  /(?:\b(?:src|srcset|poster|background|data|url)\s*=|<link\b[^<>]{0,512}href\s*=|\burl\(|@import)\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>)]+))/gi;
const RELATIVE = "https://relative.invalid/";

function targets(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), (match) => match[1] ?? match[2] ?? match[3] ?? "");
}

/** The URLs that showing the text, as Markdown or HTML, would fetch. */
export function findImages(text: string): Address[] {
  if (!EMBEDS.test(text)) return [];
  const inline = targets(text, INLINE_IMAGE);
  // An image that is not written inline could point at any link target in the text.
  const indirect = text.split("![").length - 1 > inline.length ? targets(text, LINK_TARGET) : [];
  const markdown = [...inline, ...indirect].map((target) => target.replace(/\\(\p{P})/gu, "$1"));
  const html = targets(text, ATTRIBUTE).flatMap((target) => target.split(/,\s+|(?<=\s\d+[wx]),/));
  return [...markdown, ...html].flatMap((target) => {
    const decoded = decodeHTMLAttribute(target);
    // Against two schemes, since `https:host` is relative on an https page and absolute elsewhere.
    const urls = [RELATIVE, RELATIVE.replace("https", "http")].map((base) => URL.parse(decoded, base));
    const remote = urls.find((url) => url?.hostname && url.hostname !== "relative.invalid");
    return remote ? [parseAddress(remote.href)] : [];
  });
}
