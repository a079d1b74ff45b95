export { compilePolicy } from "./compile.ts";
export type { PolicyDocument } from "./document.ts";
export { evaluateLogic } from "./logic/evaluate.ts";
export { buildDangerousToolChainRules, parsePolicy } from "./parse.ts";
export type { PolicySource } from "./source.ts";
export * from "./types.ts";
