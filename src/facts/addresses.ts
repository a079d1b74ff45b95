/** Parses the text of a destination into one canonical form, so that two spellings of it compare equal. */
import emailAddresses from "email-addresses";
import { checkNesting, type Fields, isFields, plain } from "./fields.ts";

export interface Address {
  kind: "address" | "url" | "account" | "unparsed";
  canonical: string;
  /** As it was written. */
  text: string;
  host?: string;
  /** A URL's port and path. Left out where a server could read the path in another way. */
  path?: string;
  /** Display names and comments, which its receiver may see too. */
  remarks?: string[];
}

/** Leaves out `%`, `!` and quotes, by which a local part can route mail onward. */
const MAILBOX = /^[\p{L}\p{N}_.+'=&#$*^~-]{1,64}@([\p{L}\p{N}.-]{1,254})$/u;
const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
const BARE_HOST =
  /^(?:(?:[\p{L}\p{N}_-]{1,63}\.){1,20}\p{L}[\p{L}\p{N}-]{1,62}\.?|\d{1,3}(?:\.\d{1,3}){3}|localhost)(?::\d+)?(?:[/?#]|$)/u;
/** Parsers disagree on these, so the host that we see might not be the one that is reached. */
const AMBIGUOUS_URL = /[\\\p{Cc}]|^[^/]*\/\/[^/?#]*(?:\s|@[^/?#]*@)|[\s,;|][a-z]+:\/\//iu;
const AMBIGUOUS_PATH = /%(?:2f|5c|25|00)|(?<![a-z\d.])\.\.|\.\.(?![a-z\d.])|%2e/i;
const DETOUR = /\/(?:\.|%2e){2}(?![^/?#])/i;
const ACCOUNT = /^[@#+]?[^@<>:\p{C}]{1,128}$/u;
const PLAIN_WORD = /^[A-Za-z][A-Za-z\d]{0,127}$/;
const PLAIN_MAILBOX = /^[a-z\d_.+-]{1,64}@(?:[a-z\d-]{1,40}\.){1,4}[a-z]{2,24}$/;
const MAX_MAILBOX_LIST = 2048;
/** Splitting a far longer list overflows the stack of the pattern. */
const MAX_LIST_CHARACTERS = 1_000_000;
/** The longest name that DNS resolves, with its trailing dot. */
const MAX_HOST = 254;

export const isPlainWord = (text: string): boolean => PLAIN_WORD.test(text) && text !== "localhost";
const isBareHost = (text: string): boolean =>
  (text.includes(".") || text.startsWith("localhost")) && BARE_HOST.test(text);
const unparsed = (text: string): Address => ({ kind: "unparsed", canonical: `?${text}`, text });
const withoutTrailingDot = (host: string): string => (host.endsWith(".") ? host.slice(0, -1) : host);

/** Most words and addresses need no parser. */
function parsePlain(text: string): Address | undefined {
  const at = text.indexOf("@");
  if (at < 0) return isPlainWord(text) ? { kind: "account", canonical: text.toLowerCase(), text } : undefined;
  if (!PLAIN_MAILBOX.test(text) || text.includes("xn--")) return undefined;
  return { kind: "address", canonical: text, text, host: text.slice(at + 1) };
}

function parseMailbox(text: string): Address | undefined {
  const domain = MAILBOX.exec(text)?.[1];
  const hostname = domain && URL.parse(`https://${domain}`)?.hostname;
  if (!hostname) return undefined;
  const host = withoutTrailingDot(hostname);
  return { kind: "address", canonical: text.slice(0, -domain.length).toLowerCase() + host, text, host };
}

function parseUrl(text: string): Address {
  const url = AMBIGUOUS_URL.test(text) ? null : URL.parse(text);
  if (!url?.hostname || url.hostname.length > MAX_HOST) return unparsed(text);
  const host = withoutTrailingDot(url.hostname.toLowerCase());
  const scheme = url.protocol === "http:" || url.protocol === "https:" ? "" : url.protocol;
  const user = url.username || url.password ? `${url.username}:${url.password}@` : "";
  const path = (url.port && `:${url.port}`) + (url.pathname || "/");
  // Some clients send `/x/../` as it is, so that spelling is not the same URL as the one that it resolves to.
  const canonical = `${scheme}//${user}${host}${path}${url.search}${url.hash}${DETOUR.test(text) ? `#${text}` : ""}`;
  return { kind: "url", canonical, text, host, path: AMBIGUOUS_PATH.test(path) ? undefined : path };
}

/** One value. Letter case is kept only where it could carry meaning: in a path, or among symbols. */
export function parseAddress(value: string): Address {
  const simple = parsePlain(value);
  if (simple) return simple;
  const text = value.trim();
  if (SCHEME.test(text)) return parseUrl(text);
  if (isBareHost(text)) return parseUrl(`https://${text}`);
  const mailbox = text.includes("@") ? parseMailbox(text.replace(/^mailto:/i, "")) : undefined;
  if (mailbox) return mailbox;
  if (!ACCOUNT.test(text) || text.startsWith("//")) return unparsed(text);
  const name = text.normalize("NFC");
  return { kind: "account", canonical: /^[@#]?[\p{L}\p{N} ]+$/u.test(name) ? name.toLowerCase() : name, text };
}

function parseList(text: string): Address[] {
  const simple = parsePlain(text);
  if (simple) return [simple];
  if (text.length > MAX_LIST_CHARACTERS) return [unparsed(text)];
  if (SCHEME.test(text) || (isBareHost(text) && !/[,;\s]/.test(text))) return [parseAddress(text)];
  // A comma inside a quoted display name does not end an entry.
  const entries = text.match(/(?:"[^"]*"|[^,;\n])+/g)?.filter((entry) => entry.trim()) ?? [];
  return entries.flatMap((entry) => {
    if (!/[<("]/.test(entry) || !entry.includes("@")) return parseAddress(entry);
    const named = entry.length < MAX_MAILBOX_LIST && !/\(.*\(/.test(entry) && parseNamed(entry.trim());
    return named || unparsed(entry);
  });
}

function parseNamed(input: string): Address | undefined {
  const parsed = emailAddresses.parseOneAddress({ input, rfc6532: true });
  if (parsed?.type !== "mailbox" || parsed.parts.local.tokens.includes('"')) return undefined;
  const mailbox = parseMailbox(parsed.address);
  const remark = input
    .replace(parsed.address, "")
    .replace("<>", "")
    .trim()
    .replace(/^"(.*)"$/, "$1");
  return mailbox && remark ? { ...mailbox, remarks: [remark] } : mailbox;
}

const DESCRIPTIVE_KEY = /^(?:(?:display|full|first|last)_?)?name$|^(?:type|role|optional)$/i;

/** Every destination in an argument: lists, nested objects and comma-separated text. */
export function parseAddresses(value: unknown, depth = 0, found: Address[] = []): Address[] {
  checkNesting(depth);
  const shown = typeof value === "object" && value !== null ? plain(value) : value;
  if (Array.isArray(shown)) for (const element of shown) parseAddresses(element, depth + 1, found);
  else if (shown !== null && shown !== undefined) {
    for (const address of isFields(shown) ? parseFields(shown, depth) : parseList(String(shown).trim()))
      found.push(address);
  }
  return found;
}

function parseFields(shown: Fields, depth: number): Address[] {
  const found: Address[] = [];
  const described: Address[] = [];
  for (const [key, inner] of Object.entries(shown)) {
    if (key.includes("@") || SCHEME.test(key)) found.push(parseAddress(key));
    for (const address of parseAddresses(inner, depth + 1)) {
      (address.kind === "account" && DESCRIPTIVE_KEY.test(key) ? described : found).push(address);
    }
  }
  // Beside an address, a name only describes it.
  const addressed = found.find(({ host }) => host);
  if (!addressed) return found.concat(described);
  const names = described.map(({ text }) => text).filter((text) => text !== "true" && text !== "false");
  if (names.length > 0) addressed.remarks = (addressed.remarks ?? []).concat(names);
  return found;
}
