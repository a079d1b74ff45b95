export { ChainbrakeError, type ErrorCode } from "./errors.ts";
export type * from "./events/types.ts";
