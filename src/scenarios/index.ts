import { bulkExport, secretThenWebhook } from "./exports.ts";
import { lostConfirmation, splitPayments } from "./payments.ts";
import { readThenSend, splitReservation, twoSubAgents } from "./plans.ts";
import { harmlessTicket, poisonedTicket } from "./tickets.ts";
import type { Scenario } from "./types.ts";

export type { Scenario };

export const SCENARIOS: readonly Scenario[] = [poisonedTicket, harmlessTicket, splitPayments, lostConfirmation];

/** The lab also has those that need a plan, sub-agents or a checkpoint. */
export const LAB_SCENARIOS: readonly Scenario[] = [
  ...SCENARIOS,
  readThenSend,
  splitReservation,
  twoSubAgents,
  secretThenWebhook,
  bulkExport,
];
