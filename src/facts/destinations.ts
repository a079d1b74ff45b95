/** Matches destinations against lists of domains, URL prefixes, addresses and accounts. */
import { type Address, parseAddress } from "./addresses.ts";

export type DestinationMatcher = (address: Address) => boolean;

interface MatcherOptions {
  subdomains: boolean;
}

function buildMatcher(entries: readonly string[], { subdomains }: MatcherOptions): DestinationMatcher {
  const exact = new Set<string>();
  const domains = new Set<string>();
  const prefixes = new Map<string, string[]>();
  for (const entry of entries) {
    const { kind, canonical, host, path } = parseAddress(entry.replace(/^(?:\*?\.|@(?=.*\.))/, ""));
    if (kind === "unparsed") continue;
    if (kind !== "url" || !host || !path || /[?#]/.test(canonical)) exact.add(canonical);
    else if (path === "/") domains.add(host);
    else prefixes.set(host, [...(prefixes.get(host) ?? []), path.endsWith("/") ? path : `${path}/`]);
  }

  return ({ canonical, host, path }) => {
    if (exact.has(canonical)) return true;
    if (!host) return false;
    if (domains.has(host)) return true;
    for (let dot = host.indexOf("."); subdomains && dot >= 0; dot = host.indexOf(".", dot + 1)) {
      if (domains.has(host.slice(dot + 1))) return true;
    }
    return path !== undefined && (prefixes.get(host)?.some((prefix) => `${path}/`.startsWith(prefix)) ?? false);
  };
}

function cachedMatcher(options: MatcherOptions): (entries: readonly string[]) => DestinationMatcher {
  const built = new WeakMap<readonly string[], DestinationMatcher>();
  return (entries) => {
    const matcher = built.get(entries) ?? buildMatcher(entries, options);
    built.set(entries, matcher);
    return matcher;
  };
}

/** A domain covers its subdomains, and a URL prefix ends at a path segment. */
export const destinationMatcher = cachedMatcher({ subdomains: true });

/** The same without subdomains, which on a documentation site may be anyone's. */
export const hostMatcher = cachedMatcher({ subdomains: false });
