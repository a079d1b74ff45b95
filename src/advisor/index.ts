export type { Advice, AdvisorOptions } from "./types.ts";
