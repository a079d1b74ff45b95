/** Every failure is answered as `{ error: { code, message } }`. */
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { ChainbrakeError, type ErrorCode } from "../errors.ts";

export const STATUSES = {
  INVALID_POLICY: 400,
  INVALID_EVENT: 400,
  INVALID_TRACE: 400,
  INVALID_USAGE: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  CALL_STOPPED: 409,
  TOO_LARGE: 413,
  RATE_LIMITED: 429,
  INTERNAL: 500,
  STORE_UNAVAILABLE: 503,
} as const satisfies Record<string, ContentfulStatusCode>;

export type FailureCode = ErrorCode | keyof typeof STATUSES;

export interface Failure {
  code: FailureCode;
  message: string;
}

const HEADERS: Partial<Record<FailureCode, Record<string, string>>> = {
  UNAUTHORIZED: { "www-authenticate": "Bearer" },
  RATE_LIMITED: { "retry-after": "1" },
  STORE_UNAVAILABLE: { "retry-after": "1" },
};

export const failureResponse = (error: Failure): Response =>
  Response.json({ error }, { status: STATUSES[error.code], headers: HEADERS[error.code] });

/** What a caller may know. Where the database is, and what went wrong inside, is for the log. */
export function failureOf(error: unknown): Failure {
  if (!(error instanceof ChainbrakeError)) return { code: "INTERNAL", message: "The service failed. See its log." };
  if (error.code !== "STORE_UNAVAILABLE") return { code: error.code, message: error.message };
  return { code: error.code, message: "The ledger is unavailable, so nothing may run. See the service's log." };
}

export const forbidden = (message: string): ChainbrakeError => new ChainbrakeError("FORBIDDEN", message);
