/** Stable codes for callers to branch on. Messages may change. */
export type ErrorCode =
  | "INVALID_POLICY"
  | "INVALID_EVENT"
  | "INVALID_TRACE"
  | "INVALID_USAGE"
  | "TOO_LARGE"
  | "CONFLICT"
  | "NOT_FOUND"
  | "FORBIDDEN"
  | "STORE_UNAVAILABLE"
  | "CALL_STOPPED";

/** An expected failure, with a message written for the user. Any other error is a bug in chainbrake. */
export class ChainbrakeError extends Error {
  override name = "ChainbrakeError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const usageError = (message: string): ChainbrakeError => new ChainbrakeError("INVALID_USAGE", message);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
