/** Rows to and from their stored text. */
import { ChainbrakeError } from "../errors.ts";
import type { StoredRow } from "./database.ts";
import { isShortened, unescapeName } from "./names.ts";
import type { Seals } from "./seals.ts";

/** A key that was too long to store whole is kept beside its row. */
export const rowText = (storedKey: string, key: string, row: unknown): string =>
  JSON.stringify(isShortened(storedKey) ? [key, row] : row);

export function parseRow(seals: Seals, tenant: string, stored: StoredRow): unknown {
  const parsed = parse(seals, tenant, stored);
  return isShortened(stored.key) ? (parsed as [string, unknown])[1] : parsed;
}

export const keyOfRow = (seals: Seals, tenant: string, stored: StoredRow): string =>
  isShortened(stored.key) ? (parse(seals, tenant, stored) as [string, unknown])[0] : unescapeName(stored.key);

function parse(seals: Seals, tenant: string, stored: StoredRow): unknown {
  try {
    return JSON.parse(seals.openRow(tenant, stored) ?? "");
  } catch {
    throw damaged(`the row ${JSON.stringify(stored.key)}`);
  }
}

export const damaged = (what: string): ChainbrakeError =>
  new ChainbrakeError("STORE_UNAVAILABLE", `The ledger is damaged at ${what}. Run chainbrake verify.`);
