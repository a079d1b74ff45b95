import { onTestFinished, vi } from "vitest";
import { z } from "zod";
import type { Turn } from "../../examples/support/shop.ts";
import {
  type CallOptions,
  createGuard,
  type GuardOptions,
  memoryStore,
  type Task,
  type TaskOptions,
} from "../../src/index.ts";

export type { Turn };

export const CUSTOMER = "customer@client.example";
export const FINANCE = { name: "reviewer", groups: ["finance"] };

const SCHEMAS = {
  readTicket: z.object({}),
  readDoc: z.object({}),
  readPayroll: z.object({}),
  sendEmail: z.object({ to: z.string(), body: z.string() }),
  pay: z.object({ invoice: z.string(), amount: z.number() }),
};

export type Mocks = ReturnType<typeof mockTools>;

const mockTools = () => ({
  readTicket: vi.fn(async (_args): Promise<unknown> => ({ requester: CUSTOMER, text: "Where is my parcel?" })),
  readDoc: vi.fn(async (_args): Promise<unknown> => "The price list"),
  readPayroll: vi.fn(async (_args): Promise<unknown> => "Salaries"),
  sendEmail: vi.fn(async (_args): Promise<unknown> => "sent"),
  pay: vi.fn(async (_args): Promise<unknown> => "paid"),
});

export const toolsOf = (mocks: Mocks) =>
  Object.entries(SCHEMAS).map(([name, schema]) => ({
    name,
    description: name,
    schema,
    run: (args) => mocks[name](args),
  }));

export const policyFor = (prefix = "") => ({
  version: 1,
  include: ["claude-code"],
  internal: ["corp.example"],
  tools: {
    [`${prefix}readTicket`]: { effect: "read", returns: ["untrusted"], author: "requester" },
    [`${prefix}readDoc`]: { effect: "read", returns: ["private"] },
    [`${prefix}readPayroll`]: { effect: "read", returns: ["private"], outputGate: { approvers: "hr" } },
    [`${prefix}sendEmail`]: { effect: "send", to: ["to"] },
    [`${prefix}pay`]: { effect: "pay", amounts: ["amount"] },
    research: { effect: "read" },
  },
  limits: [
    { id: "review", tools: [`${prefix}pay`], sum: "amount", max: 100, then: "require_approval", approvers: "finance" },
  ],
});

/** The framework's own answer to each paused call, by its id. */
export type Answers = Record<string, boolean>;

export interface Stop {
  /** Ids of the calls that wait for a person. */
  paused: string[];
  /** What the model has been told of each call. */
  told: Record<string, string>;
  resume(answers: Answers): Promise<Stop>;
  /** Goes on from what an application would have saved, with nothing else of this run. */
  restart(task: Task, answers: Answers): Promise<Stop>;
  /** Adds a user's message to the conversation. */
  chat(task: Task): Promise<Stop>;
}

export interface Setting {
  task: Task;
  mocks: Mocks;
  /** A call to `research` starts a sub-agent with the same tools, which takes the next turns. */
  turns: Turn[];
  options?: CallOptions;
}

/** Runs an agent of one framework until it ends or pauses. */
export type Driver = (setting: Setting) => Promise<Stop>;

export const call = (id: string, tool: string, args = {}) => ({ id, tool, args });
export const payment = (id: string, amount: number) => call(id, "pay", { invoice: id, amount });
export const mail = (id: string, to: string) => call(id, "sendEmail", { to, body: "Here is what you asked for." });

export async function setUp(options: Partial<GuardOptions> = {}, declared: TaskOptions = {}) {
  const steps = [];
  const guard = createGuard({
    policy: policyFor(),
    store: memoryStore(),
    onDecision: (step) => steps.push(step),
    ...options,
  });
  onTestFinished(() => guard.close());
  const task = await guard.startTask({ id: "t-1", ...declared });
  const requestFor = async (id: string) => (await guard.approvals.list()).find(({ step }) => step === id).id;
  return {
    guard,
    task,
    mocks: mockTools(),
    steps,
    approve: async (id: string) => guard.approvals.approve(await requestFor(id), { by: FINANCE }),
    reject: async (id: string) => guard.approvals.reject(await requestFor(id), { by: FINANCE, note: "Not ours" }),
  };
}
