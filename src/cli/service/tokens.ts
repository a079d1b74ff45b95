import { setTimeout as sleep } from "node:timers/promises";
import { ChainbrakeError } from "../../errors.ts";
import { openStore } from "../../ledger/open-store.ts";
import type { Store } from "../../ledger/types.ts";
import { createToken, listTokens, revokeToken, TOKEN_TRUST_MS, type TokenRow } from "../../server/tokens.ts";
import type { Role } from "../../server/types.ts";
import { dim, print, safeText } from "../terminal.ts";

interface Flags {
  db: string;
  tenant?: string;
}

async function withStore<T>(db: string, create: boolean, use: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(db, { create });
  return use(store).finally(() => store.close());
}

const line = ({ id, role, name, groups, tenant, createdAt }: TokenRow): string =>
  `${id}  ${role.padEnd(8)}  ${safeText(groups.length > 0 ? `${name} (${groups.join(", ")})` : name)}  ${dim(safeText(`${createdAt}  ${tenant}`))}\n`;

export async function create(flags: Flags & { name: string; role: Role; group?: string[] }): Promise<void> {
  const { db, name, role, tenant, group: groups } = flags;
  await print(`${await withStore(db, true, (store) => createToken(store, { name, role, tenant, groups }))}\n`);
}

export async function list({ db, tenant, json }: Flags & { json?: true }): Promise<void> {
  const tokens = await withStore(db, false, (store) => listTokens(store, tenant));
  if (json) await print(tokens.map(({ hash: _, ...shown }) => `${JSON.stringify(shown)}\n`).join(""));
  else await print(tokens.map(line).join("") || "There are no tokens.\n");
}

export async function revoke(wanted: string, { db, tenant }: Flags): Promise<void> {
  const revoked = await withStore(db, false, async (store) => {
    const found = (await listTokens(store, tenant)).filter(({ id, name }) => id === wanted || name === wanted);
    if (!found[0]) throw new ChainbrakeError("NOT_FOUND", "No token has that id or name. See chainbrake token list.");
    if (found.length > 1) {
      const ids = found.map(({ id }) => id).join(", ");
      throw new ChainbrakeError("INVALID_USAGE", `Several tokens have that name. Give one of their ids: ${ids}.`);
    }
    await revokeToken(store, found[0]);
    return found[0];
  });
  // By then no running service trusts it any more.
  await sleep(TOKEN_TRUST_MS);
  await print(`Revoked ${line(revoked)}`);
}
