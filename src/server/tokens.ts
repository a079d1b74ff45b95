/** Bearer tokens. The ledger keeps only their hashes, in sealed rows of their tenant. */
import { hash, randomBytes } from "node:crypto";
import { ChainbrakeError } from "../errors.ts";
import { DEFAULT_TENANT } from "../guard/guard.ts";
import { isoTime } from "../guard/scene.ts";
import type { Store, Transaction } from "../ledger/types.ts";
import type { Caller, Role } from "./types.ts";

/** A service reads a token's row again after this long, so a revocation holds everywhere within it. */
export const TOKEN_TRUST_MS = 1000;

const MAX_NAME_CHARACTERS = 256;
const ID_CHARACTERS = 12;
const ROW = "@token:";
const TOKEN = /^(cbt_([\w-]{1,2048})\.[\w-]{43})\.([\w-]{1,128})$/;

export interface TokenOptions {
  name: string;
  role: Role;
  /** Default: `default`. */
  tenant?: string;
  groups?: readonly string[];
}

export interface TokenRow extends Caller {
  id: string;
  hash: string;
  createdAt: string;
}

export const tokenKey = (id: string): string => ROW + id;

const hashOf = (token: string): string => hash("sha256", token);
const signatureOf = ({ digester }: Store, body: string): string => digester.digest(`\nTOKEN ${body}`);

function note(transaction: Transaction, { id, name, role, groups }: TokenRow, revoked: boolean): void {
  transaction.append("", Date.now(), { kind: "token", id, name, role, groups, revoked });
}

/** Resolves to the token itself, which cannot be shown again. */
export async function createToken(store: Store, options: TokenOptions): Promise<string> {
  const { name, role, tenant = DEFAULT_TENANT, groups = [] } = options;
  if ([name, tenant, ...groups].some((text) => !text.trim() || text.length > MAX_NAME_CHARACTERS)) {
    throw new ChainbrakeError("INVALID_USAGE", `A name, tenant or group has 1 to ${MAX_NAME_CHARACTERS} characters.`);
  }
  const body = `cbt_${Buffer.from(tenant).toString("base64url")}.${randomBytes(32).toString("base64url")}`;
  const token = `${body}.${signatureOf(store, body)}`;
  const hash = hashOf(token);
  const id = hash.slice(0, ID_CHARACTERS);
  const row: TokenRow = { id, name, role, tenant, groups, hash, createdAt: isoTime(Date.now()) };
  await store.transact(tenant, (transaction) => {
    transaction.tenant.set(tokenKey(id), row);
    note(transaction, row, false);
  });
  return token;
}

/** Oldest first. Without `tenant`, those of every tenant. */
export async function listTokens(store: Store, tenant?: string): Promise<TokenRow[]> {
  const found = await store.rows({ tenant, prefix: ROW });
  return found.map(({ row }) => row as TokenRow).sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

export function revokeToken(store: Store, row: TokenRow): Promise<void> {
  return store.transact(row.tenant, (transaction) => {
    transaction.tenant.delete(tokenKey(row.id));
    note(transaction, row, true);
  });
}

/** The signature lets a made-up token be refused without a visit to the database. */
export async function callerOf(store: Store, token: string): Promise<Caller | undefined> {
  const [, body = "", encodedTenant = "", signature = ""] = TOKEN.exec(token) ?? [];
  // Comparing hashes of the two leaks nothing through timing.
  if (hashOf(signature) !== hashOf(signatureOf(store, body))) return undefined;
  const hash = hashOf(token);
  const row = await store.transact(
    Buffer.from(encodedTenant, "base64url").toString(),
    ({ tenant }) => tenant.get(tokenKey(hash.slice(0, ID_CHARACTERS))) as TokenRow | undefined,
  );
  return row?.hash === hash ? { name: row.name, role: row.role, tenant: row.tenant, groups: row.groups } : undefined;
}
