/** Signed references to a run, which carry a chain to another process or service. */
import { ChainbrakeError } from "../errors.ts";
import type { Digester } from "../facts/types.ts";
import type { Position } from "./backend-types.ts";

const HANDLE = /^cb1\.([\w-]{1,8192})\.([\w-]{1,128})$/;

/** Values that an agent chooses are trimmed or prefixed before they are digested, so none can begin like this. */
const signatureOf = (digester: Digester, body: string): string => digester.digest(`\nHANDLE ${body}`);

export function makeHandle(digester: Digester, { tenant, task, run }: Position): string {
  const body = Buffer.from(JSON.stringify([tenant, task, run])).toString("base64url");
  return `cb1.${body}.${signatureOf(digester, body)}`;
}

export function openHandle(digester: Digester, tenant: string, handle: string): Position {
  const [, body = "", signature = ""] = HANDLE.exec(handle) ?? [];
  // Comparing keyed digests of the two leaks nothing through timing.
  if (digester.digest(signature) === digester.digest(signatureOf(digester, body))) {
    const [owner, task, run] = JSON.parse(Buffer.from(body, "base64url").toString()) as [string, string, string];
    if (owner === tenant) return { tenant, task, run };
  }
  throw new ChainbrakeError("FORBIDDEN", "The handle was not signed with this ledger's key for this tenant.");
}
