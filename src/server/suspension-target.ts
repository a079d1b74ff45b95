/** A kill switch that is thrown at a misspelt name must not look as if it had worked. */
import { ChainbrakeError } from "../errors.ts";
import type { SuspensionOrder } from "../guard/types.ts";
import { nearest } from "../nearest.ts";
import { listTokens } from "./tokens.ts";
import type { Ledger } from "./types.ts";

const RECENT_TASKS = 1000;

/**
 * Rejects a task that does not exist. An agent may be suspended before it has done anything, so an unknown one only
 * gets a warning.
 */
export async function checkTarget(
  { backend, store }: Ledger,
  tenant: string,
  { target, name }: Pick<SuspensionOrder, "target" | "name">,
): Promise<string | undefined> {
  if (!name || target === "tenant") return undefined;
  if (target === "task") {
    if (await backend.task(tenant, name)) return undefined;
    throw new ChainbrakeError("NOT_FOUND", `Tenant ${tenant} has no task ${name}.`);
  }
  const [tokens, tasks] = await Promise.all([
    listTokens(store, tenant),
    backend.tasks({ tenant, limit: RECENT_TASKS }),
  ]);
  const known = [...tokens.map((token) => token.name), ...tasks.flatMap(({ agent }) => agent ?? [])];
  if (known.includes(name)) return undefined;
  const meant = nearest(name, [...new Set(known)]);
  const hint = meant ? `Did you mean ${meant}?` : "Check the name and the tenant.";
  return `No token or recent task of tenant ${tenant} names the agent ${name}, so this may stop nothing. ${hint}`;
}
