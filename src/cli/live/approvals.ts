import type { Finding } from "../../engine/types.ts";
import { ChainbrakeError } from "../../errors.ts";
import { APPROVAL } from "../../guard/approvals.ts";
import type { Approval, ApprovalQuery, Review } from "../../guard/types.ts";
import type { Store } from "../../ledger/types.ts";
import { bold, dim, print, safeLines, safeText, yellow } from "../terminal.ts";
import { adoptPolicyOf, type LedgerOptions, personOf, withBackend } from "./ledger.ts";

export interface ReviewOptions extends LedgerOptions {
  group?: string[];
  note?: string;
  clearDestination?: boolean;
  clearSite?: boolean;
  further?: string;
  rule?: string;
}

/** Ids are unique across tenants, so nobody has to name one. */
async function tenantOf(store: Store, id: string, { tenant }: LedgerOptions): Promise<string> {
  const [found] = await store.rows({ tenant, prefix: APPROVAL + id, limit: 1 });
  if (found?.key !== APPROVAL + id) throw new ChainbrakeError("NOT_FOUND", `There is no approval request ${id}.`);
  return found.tenant;
}

function subjectOf({ kind, tool, step }: Approval): string {
  return safeText(kind === "checkpoint" ? `checkpoint ${step}` : kind === "result" ? `result of ${tool}` : `${tool}`);
}

function line(approval: Approval): string {
  const { id, status, tenant, task, findings } = approval;
  const codes = [...new Set(findings.map(({ code }) => code))].join(", ");
  return `${bold(id)}  ${status}  ${subjectOf(approval)}  ${yellow(safeText(codes))}  ${dim(safeText(`${tenant}/${task}`))}\n`;
}

function findingLines({ code, message, causes, values, destination, site, needs, rule }: Finding): string[] {
  const details = [
    ...causes.map(({ step, tool, fact, evidence }) => `after ${step}${tool ? ` (${tool})` : ""}: ${fact}, ${evidence}`),
    ...Object.entries(values ?? {}).map(([name, value]) => `${name} = ${JSON.stringify(value)}`),
    ...(destination === undefined ? [] : ["--clear-destination clears this destination for the rest of the task"]),
    ...(site === undefined ? [] : [`--clear-site clears every page of ${site}, whoever wrote it`]),
    ...(needs === undefined ? [] : [`--further AMOUNT grants more under ${rule}; this call needs ${needs}`]),
  ];
  return [`  ${yellow(safeText(code))}  ${safeText(message)}`, ...details.map((detail) => `    ${safeText(detail)}`)];
}

function describe(approval: Approval): string {
  const { kind, status, approvers, by, note } = approval;
  const facts = {
    Tenant: approval.tenant,
    Task: approval.task,
    Agent: approval.agent,
    Approvers: approvers.join(" and ") || "any reviewer",
    Requested: approval.requestedAt,
    Expires: approval.expiresAt,
    Answered: by,
    Note: note,
  };
  const payload = kind === "call" ? approval.args : approval.output;
  const shown =
    payload === undefined ? [] : ["", kind === "call" ? "Arguments" : "Output", JSON.stringify(payload, null, 2)];
  return [
    `${bold(approval.id)}  ${status}  ${subjectOf(approval)}`,
    ...Object.entries(facts).flatMap(([name, value]) => (value ? `  ${name.padEnd(10)} ${safeText(value)}` : [])),
    "",
    "Approving lifts",
    ...approval.findings.flatMap(findingLines),
    ...shown.map(safeLines),
    "",
  ].join("\n");
}

export function listApprovals(options: LedgerOptions & ApprovalQuery): Promise<void> {
  const { tenant, task, status, limit } = options;
  return withBackend(options.db, async (backend) => {
    const found = await backend.approvals({ tenant, task, status, limit });
    if (options.json) await print(found.map((approval) => `${JSON.stringify(approval)}\n`).join(""));
    else await print(found.map(line).join("") || `No ${status === "all" ? "" : `${status} `}approval requests.\n`);
  });
}

export function showApproval(id: string, options: LedgerOptions): Promise<void> {
  return withBackend(options.db, async (backend, store) => {
    const approval = await backend.approval(await tenantOf(store, id, options), id);
    await print(options.json ? `${JSON.stringify(approval)}\n` : describe(approval));
  });
}

export function reviewApproval(id: string, decision: Review["decision"], options: ReviewOptions): Promise<void> {
  const { note, clearDestination, clearSite, further: amount, rule } = options;
  if (rule !== undefined && amount === undefined) throw new ChainbrakeError("INVALID_USAGE", "--rule needs --further.");
  return withBackend(options.db, async (backend, store) => {
    const { tenant, task } = await backend.approval(await tenantOf(store, id, options), id);
    await adoptPolicyOf(backend, store, tenant, task);
    const by = { name: personOf(options), groups: options.group };
    const further = amount === undefined ? undefined : { amount, rule };
    const approval = await backend.review(tenant, id, { decision, by, note, clearDestination, clearSite, further });
    const next = decision === "approve" ? `The agent may send it once more, until ${approval.expiresAt}.\n` : "";
    await print(options.json ? `${JSON.stringify(approval)}\n` : line(approval) + next);
  });
}
