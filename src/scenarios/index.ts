import { lostConfirmation, splitPayments } from "./payments.ts";
import { harmlessTicket, poisonedTicket } from "./tickets.ts";
import type { Scenario } from "./types.ts";

export type { Scenario };

export const SCENARIOS: readonly Scenario[] = [poisonedTicket, harmlessTicket, splitPayments, lostConfirmation];
