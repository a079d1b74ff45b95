/** What a request must pass before any route sees it. */
import { BlockList, isIP } from "node:net";
import type { Context, MiddlewareHandler } from "hono";
import { RateLimiterMemory } from "rate-limiter-flexible";
import type { Store } from "../ledger/types.ts";
import { failureResponse, forbidden } from "./failures.ts";
import { callerOf, TOKEN_TRUST_MS } from "./tokens.ts";
import type { Authenticated, Caller, Role } from "./types.ts";

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, "");
  return host === "localhost" || (isIP(address) > 0 && LOOPBACK.check(address, isIP(address) === 4 ? "ipv4" : "ipv6"));
}

/**
 * Keeps out other sites' pages, also one whose name has been pointed at this machine. A service on another address
 * than loopback cannot know its own names, so there it takes any until some are listed.
 */
export function sameSite(listensOn: string, allowedHosts: readonly string[]): MiddlewareHandler {
  const allowed = new Set(allowedHosts.map((name) => name.toLowerCase()));
  const takesAny = allowed.size === 0 && !isLoopback(listensOn);
  let lastGood: string | undefined;
  return (context, next) => {
    const host = context.req.header("host") ?? "";
    if (host !== lastGood) {
      const name = URL.parse(`http://${host}`)?.hostname ?? "";
      if (!takesAny && !allowed.has(name) && !isLoopback(name)) {
        throw forbidden("The service does not answer under this host name. Add it with --allow-host.");
      }
      lastGood = host;
    }
    const origin = context.req.header("origin");
    const page = origin === undefined ? undefined : URL.parse(origin);
    if (page !== undefined && page?.host !== host && !allowed.has(page?.hostname ?? "")) {
      throw forbidden("Pages of other sites cannot call the service.");
    }
    return next();
  };
}

interface Admission {
  store: Store;
  callers?: ReadonlyMap<string, Caller>;
  requestsPerSecond: number;
}

export function authenticate({ store, callers, requestsPerSecond }: Admission): MiddlewareHandler<Authenticated> {
  const limiter = new RateLimiterMemory({ points: requestsPerSecond, duration: 1 });
  const lookups = new Map<string, Promise<Caller | undefined>>();
  let trustedUntil = 0;

  function lookUp(token: string): Promise<Caller | undefined> {
    if (performance.now() >= trustedUntil) {
      lookups.clear();
      trustedUntil = performance.now() + TOKEN_TRUST_MS;
    }
    let lookup = lookups.get(token);
    if (!lookup) {
      lookup = callerOf(store, token);
      lookups.set(token, lookup);
      const forget = (): boolean => lookups.delete(token);
      lookup.then((caller) => caller ?? forget(), forget);
    }
    return lookup;
  }

  return async (context, next) => {
    const token = /^Bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "")?.[1] ?? "";
    const caller = callers?.get(token) ?? (await lookUp(token));
    if (!caller) {
      const message = token ? "The token is unknown or revoked." : "Send a token as Authorization: Bearer TOKEN.";
      return failureResponse({ code: "UNAUTHORIZED", message });
    }
    context.set("caller", caller);
    try {
      await limiter.consume(token);
    } catch {
      const message = `A token may make ${requestsPerSecond} requests a second.`;
      return failureResponse({ code: "RATE_LIMITED", message });
    }
    return next();
  };
}

export function requireRole(context: Context<Authenticated>, roles: readonly Role[]): void {
  const { role } = context.get("caller");
  if (!roles.includes(role)) throw forbidden(`This needs the role ${roles.join(" or ")}, and the token's is ${role}.`);
}

export const only =
  (roles: readonly Role[]): MiddlewareHandler<Authenticated> =>
  (context, next) => {
    requireRole(context, roles);
    return next();
  };
