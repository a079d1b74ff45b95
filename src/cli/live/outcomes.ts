import { stops } from "../../engine/findings.ts";
import { DEFAULT_TENANT } from "../../guard/guard.ts";
import type { Reconciliation, UnobservedCall } from "../../guard/types.ts";
import { dim, print, safeLines, safeText } from "../terminal.ts";
import { adoptPolicyOf, type LedgerOptions, personOf, withBackend } from "./ledger.ts";

const line = ({ tenant, task, id, tool, reason, authorizedAt }: UnobservedCall): string =>
  `${safeText(`${task}  ${id}  ${tool}`)}  ${reason}  ${dim(safeText(`${authorizedAt}  ${tenant}`))}\n`;

export function listOutcomes(options: LedgerOptions & { task?: string }): Promise<void> {
  return withBackend(options.db, async (backend) => {
    const found = await backend.outcomes({ tenant: options.tenant, task: options.task });
    if (options.json) await print(found.map((call) => `${JSON.stringify(call)}\n`).join(""));
    else await print(found.map(line).join("") || "No unobserved calls.\n");
  });
}

export function reconcileOutcome(outcome: Reconciliation, options: LedgerOptions): Promise<void> {
  const { tenant = DEFAULT_TENANT } = options;
  return withBackend(options.db, async (backend, store) => {
    await adoptPolicyOf(backend, store, tenant, outcome.task);
    const answer = await backend.reconcile(tenant, { ...outcome, by: personOf(options) });
    const freed = outcome.state === "failed" ? " Its share of each limit is free again." : "";
    await print(`Call ${safeText(outcome.id)} is recorded as ${outcome.state}.${freed}\n`);
    if (stops(answer.decision)) await print(`${safeLines(answer.message ?? "")}\n`);
  });
}
