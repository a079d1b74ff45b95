import { expect, onTestFinished, vi } from "vitest";
import { CallStoppedError, createGuard, type GuardOptions, memoryStore } from "../../src/index.ts";

export const POLICY = {
  version: 1,
  internal: ["corp.example"],
  tools: {
    readTicket: { effect: "read", returns: ["untrusted"], author: "requester" },
    readDoc: { effect: "read", returns: ["private"] },
    readPayroll: { effect: "read", returns: ["private"], outputGate: { approvers: "hr" } },
    sendEmail: { effect: "send", to: ["to"] },
    pay: { effect: "pay", to: ["payee"], amounts: ["amount"] },
    refund: { effect: "pay", amounts: ["amount"] },
  },
  limits: [
    { id: "payments", tools: ["pay"], sum: "amount", max: 30, then: "require_approval", approvers: "finance" },
    { id: "refunds", tools: ["refund"], sum: "amount", max: 100, per: "agent" },
  ],
};

export const FINANCE = { name: "reviewer", groups: ["finance"] };
export const ANYONE = { name: "reviewer" };

/** A guard with a clock that the test turns, a task, and mock tools. */
export async function setUp(options: Partial<GuardOptions> = {}) {
  const clock = { seconds: 0 };
  const now = () => Date.UTC(2027, 0, 4) + clock.seconds * 1000;
  const guard = createGuard({ policy: POLICY, now, approvalLifetimeMs: 60_000, store: memoryStore(), ...options });
  // A test's store is closed by its kit.
  if (!options.store) onTestFinished(() => guard.close());
  const mocks = {
    readTicket: vi.fn(async (_args?: object): Promise<unknown> => ({ requester: "x@client.example", text: "Hello" })),
    readDoc: vi.fn(async (_args?: object): Promise<unknown> => "Prices"),
    readPayroll: vi.fn(async (_args?: object): Promise<unknown> => "Salaries"),
    sendEmail: vi.fn(async (_args: { to: unknown; body?: string }): Promise<unknown> => "sent"),
    pay: vi.fn(async (_args: { payee: string; amount: number }): Promise<unknown> => "paid"),
    refund: vi.fn(async (_args: { amount: number; order?: number }): Promise<unknown> => "refunded"),
  };
  const task = await guard.startTask({ id: "t-1", agent: "support" });
  return { guard, clock, mocks, task, tools: task.wrap(mocks) };
}

export async function stopOf(call: Promise<unknown>): Promise<CallStoppedError> {
  const error = await call.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(CallStoppedError);
  return error;
}

export async function approvalOf(call: Promise<unknown>): Promise<string> {
  const { approvalId } = await stopOf(call);
  expect(approvalId).toBeDefined();
  return approvalId as string;
}

export const codesOf = async (call: Promise<unknown>) => (await stopOf(call)).step.codes;

export const withRules = (...rules: object[]) => ({ ...POLICY, rules });
