import { OLD_NODE } from "./node-version.ts";

if (OLD_NODE) throw new Error(OLD_NODE);

export * from "./advisor/index.ts";
export type { Cause, Finding, Step } from "./engine/types.ts";
export { ChainbrakeError, type ErrorCode } from "./errors.ts";
export type * from "./events/types.ts";
export * from "./evidence/index.ts";
export { readPolicy } from "./files/read-policy.ts";
export { createGuard } from "./guard/create-guard.ts";
export { CallStoppedError, NoEffectError } from "./guard/errors.ts";
export { guardOver } from "./guard/guard.ts";
export type * from "./guard/types.ts";
export { type MemoryStoreOptions, memoryStore } from "./ledger/memory-store.ts";
export { openStore, type StoreOptions } from "./ledger/open-store.ts";
export { buildDangerousToolChainRules, type PolicyDocument, parsePolicy } from "./policy/index.ts";
export type { Decision } from "./policy/types.ts";
export { type Capability, type Reach, reach } from "./reach/index.ts";
export * from "./remote/index.ts";
export { ruleEvaluator } from "./rule-evaluator.ts";
