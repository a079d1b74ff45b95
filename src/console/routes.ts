import { Hono } from "hono";
import type { Authenticated, Ledger } from "../server/types.ts";

/** The console's own views, mounted at `/v1/console` for reviewers and admins. */
export function consoleApi(_ledger: Ledger): Hono<Authenticated> {
  return new Hono<Authenticated>();
}

/** The built page and its assets, mounted at `/`. */
export function consoleFiles(): Hono {
  return new Hono();
}
