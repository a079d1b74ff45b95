/** Requests to a service. Whatever is not a well-formed answer is an error, so that no call runs on it. */
import { ChainbrakeError, type ErrorCode } from "../errors.ts";
import { checkNesting, isFields, plain } from "../facts/fields.ts";

const DEFAULT_TIMEOUT_MS = 10_000;
const PASSED_ON: readonly unknown[] = [
  "INVALID_EVENT",
  "INVALID_USAGE",
  "TOO_LARGE",
  "CONFLICT",
  "NOT_FOUND",
  "FORBIDDEN",
] satisfies ErrorCode[];

export interface RemoteOptions {
  /** Where `chainbrake serve` listens. */
  url: string;
  /** From `chainbrake token create`. It decides the tenant, the role and the name. */
  token: string;
  /** How long to wait for each answer. Default: 10,000. */
  timeoutMs?: number;
}

export interface RemoteRequest {
  method?: "GET" | "POST" | "DELETE";
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: object;
  handle?: string;
}

/** A value as the local guard would read it, so that a Map, a Set or bytes hide nothing on the way. */
export function toJson(value: unknown, depth = -1): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return value;
  checkNesting(depth);
  const shown = plain(value);
  if (Array.isArray(shown)) return shown.map((element) => toJson(element, depth + 1));
  if (!isFields(shown)) return shown;
  return Object.fromEntries(Object.entries(shown).map(([key, inner]) => [key, toJson(inner, depth + 1)]));
}

export class Connection {
  readonly #base: URL;
  readonly #token: string;
  readonly #timeoutMs: number;

  constructor({ url, token, timeoutMs = DEFAULT_TIMEOUT_MS }: RemoteOptions) {
    const base = URL.parse(`${url}/`.replace(/\/+$/, "/"));
    if (!base || !/^https?:$/.test(base.protocol) || base.username || base.password) {
      throw new ChainbrakeError("INVALID_USAGE", "url must be the service's address, such as http://127.0.0.1:8470.");
    }
    if (typeof token !== "string" || !/^[!-~]+$/.test(token.trim())) {
      throw new ChainbrakeError("INVALID_USAGE", "token must be what chainbrake token create printed.");
    }
    this.#base = base;
    this.#token = token.trim();
    this.#timeoutMs = timeoutMs;
  }

  async send<Answer>({ body, method = body ? "POST" : "GET", path, query, handle }: RemoteRequest): Promise<Answer> {
    const url = new URL(`v1/${path}`, this.#base);
    for (const [key, value] of Object.entries(query ?? {})) {
      if (value !== undefined) url.searchParams.set(key, String(value));
    }
    const headers = new Headers({ authorization: `Bearer ${this.#token}`, "content-type": "application/json" });
    if (handle) headers.set("chainbrake-handle", handle);
    const request = { method, headers, body: JSON.stringify(toJson(body)), redirect: "error" } as const;
    const response = await fetch(url, { ...request, signal: AbortSignal.timeout(this.#timeoutMs) }).catch((cause) => {
      throw this.unavailable(cause.cause?.code ?? cause.message, cause);
    });
    const answer: unknown = await response.json().catch(() => undefined);
    if (response.status === 200 && typeof answer === "object" && answer !== null) return answer as Answer;
    throw this.#failure(response.status, answer);
  }

  unavailable(reason: string, cause?: unknown): ChainbrakeError {
    const message = `The service at ${this.#base.origin} gave no answer: ${reason}`;
    return new ChainbrakeError("STORE_UNAVAILABLE", message, { cause });
  }

  #failure(status: number, answer: unknown): ChainbrakeError {
    const { code, message = `status ${status}` } = Object(Object(answer).error);
    if (status === 401) return new ChainbrakeError("FORBIDDEN", message);
    if (status === 413) return new ChainbrakeError("TOO_LARGE", message);
    return PASSED_ON.includes(code) ? new ChainbrakeError(code, message) : this.unavailable(message);
  }
}
