import type { LocalBackend } from "../guard/types.ts";
import type { Store } from "../ledger/types.ts";

export const ROLES = ["agent", "reviewer", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** Whom a bearer token stands for. */
export interface Caller {
  name: string;
  role: Role;
  tenant: string;
  groups: readonly string[];
}

/** Hono's environment under `/v1`, where every request has been authenticated. */
export interface Authenticated {
  Variables: { caller: Caller };
}

/** What routes work on. */
export interface Ledger {
  backend: LocalBackend;
  store: Store;
}
