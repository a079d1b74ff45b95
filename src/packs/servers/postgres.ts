import { type Pack, reading } from "../types.ts";

/** The reference server runs each query in a read-only transaction. Rows often hold what customers typed. */
export const postgres: Pack = { server: "postgres", tools: { query: reading("private", "untrusted") } };
