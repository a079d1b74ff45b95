export { ChainbrakeError, type ErrorCode } from "./errors.ts";
export type * from "./events/types.ts";
export { openStore, type StoreOptions } from "./ledger/open-store.ts";
