export { type Bundle, type ExportOptions, exportBundle, ledgerPublicKey, verifyBundle } from "./bundle.ts";
export { type Pruned, type PruneOptions, pruneLedger } from "./prune.ts";
export type { ChainHead, Verification } from "./verification.ts";
export { type VerifyOptions, verifyLedger } from "./verify-ledger.ts";
