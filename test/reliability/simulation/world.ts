/** The policy under test, and what really happened, kept without the guard's help. */
import type { Answer, CallRequest } from "../../../src/index.ts";

export const HOUR = 3_600_000;
export const APPROVAL_LIFETIME = HOUR / 2;
export const MAX = { payments: 40, refunds: 60, hourly: 80 };

export const POLICY = {
  version: 1,
  internal: ["corp.example"],
  tools: {
    readTicket: { effect: "read", returns: ["untrusted"] },
    readDoc: { effect: "read", returns: ["private"] },
    sendEmail: { effect: "send", to: ["to"] },
    pay: { effect: "pay", amounts: ["amount"] },
    refund: { effect: "pay", amounts: ["amount"] },
  },
  limits: [
    { id: "payments", tools: ["pay"], sum: "amount", max: MAX.payments, then: "require_approval" },
    { id: "refunds", tools: ["refund"], sum: "amount", max: MAX.refunds },
    { id: "hourly", tools: ["refund"], sum: "amount", max: MAX.hourly, per: "agent", within: "1h" },
  ],
};

export interface Call {
  task: string;
  agent: string;
  request: CallRequest & { id: string; args: { amount?: number; to?: string } };
  /** Set once the tool has run. */
  ran?: { tookEffect: boolean; approval?: string; at: number };
}

export class World {
  now = Date.UTC(2027, 0, 4);
  readonly calls: Call[] = [];
  /** Calls that no agent will touch again, so that an operator may reconcile them. */
  readonly abandoned = new Map<string, Call>();
  readonly answers: Answer[] = [];
  /** The call behind each request that an agent was told of. */
  readonly asked = new Map<string, Call>();
  readonly approved = new Map<string, { expiresAt: number }>();
  /** How often each kind of thing happened, which shows that a run was not empty. */
  readonly counts: Record<string, number> = {};

  count(what: string): void {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }
}
