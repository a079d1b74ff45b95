import { ChainbrakeError } from "../../errors.ts";
import { DEFAULT_TENANT } from "../../guard/guard.ts";
import type { Suspended, SuspensionOrder } from "../../guard/types.ts";
import { checkTarget } from "../../server/suspension-target.ts";
import { dim, print, safeText } from "../terminal.ts";
import { type LedgerOptions, personOf, withBackend } from "./ledger.ts";

type Target = SuspensionOrder["target"];
export type SwitchOptions = LedgerOptions & { reason?: string };

const line = ({ tenant, target, name, by, reason, since }: Suspended): string =>
  `${safeText(`${target} ${name}  by ${by}${reason ? `: ${reason}` : ""}`)}  ${dim(safeText(`${since}  ${tenant}`))}\n`;

export function listSuspensions(options: LedgerOptions): Promise<void> {
  return withBackend(options.db, async (backend) => {
    const found = await backend.suspensions({ tenant: options.tenant });
    if (options.json) await print(found.map((row) => `${JSON.stringify(row)}\n`).join(""));
    else await print(found.map(line).join("") || "Nothing is suspended.\n");
  });
}

export function turnSwitch(
  action: "suspend" | "resume",
  target: Target,
  name: string | undefined,
  options: SwitchOptions,
): Promise<void> {
  const tenant = options.tenant ?? (target === "tenant" ? name : undefined) ?? DEFAULT_TENANT;
  return withBackend(options.db, async (backend, store) => {
    if (action === "suspend" && (await store.records({ tenant, limit: 1 })).length === 0) {
      throw new ChainbrakeError("NOT_FOUND", `Tenant ${tenant} has no records in this ledger. Name one with --tenant.`);
    }
    const warning = action === "suspend" && (await checkTarget({ backend, store }, tenant, { target, name }));
    await backend[action](tenant, { target, name, by: personOf(options), reason: options.reason });
    const subject = safeText(target === "tenant" ? `Tenant ${tenant}` : `The ${target} ${name} of tenant ${tenant}`);
    await print(`${subject} ${action === "suspend" ? "is suspended from its next call" : "is resumed"}.\n`);
    if (warning) await print(`${safeText(warning)}\n`);
  });
}
