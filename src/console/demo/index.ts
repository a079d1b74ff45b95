/** Fills a ledger by playing the demo's stories through the real guard, against tools that do nothing. */
import { stops } from "../../engine/index.ts";
import type { CallEvent, ChainEvent, Outcome } from "../../events/types.ts";
import type { LocalBackend } from "../../guard/backend-types.ts";
import { localBackend } from "../../guard/local-backend.ts";
import type { Store } from "../../ledger/types.ts";
import { parsePolicy } from "../../policy/index.ts";
import { DEMO_POLICY, NOTABLE_STORIES, ordinaryStory } from "./stories.ts";

const MINUTE_MS = 60_000;
const WEEK_MS = 7 * 24 * 60 * MINUTE_MS;
const ORDINARY_TASKS = 160;
const EVENT_MS = 400;

/** Spreads tasks over the past week, unevenly. */
const ageOf = (index: number): number =>
  WEEK_MS * (1 - (index + 2.4 * Math.sin(index / 3.2)) / ORDINARY_TASKS) + 20 * MINUTE_MS;

export async function demoBackend(store: Store, tenant: string): Promise<LocalBackend> {
  let past: number | undefined;
  const backend = localBackend({
    store,
    policy: parsePolicy([{ name: "the demo's policy", text: DEMO_POLICY }]),
    now: () => past ?? Date.now(),
  });
  const held = new Map<string, CallEvent>();

  async function attempt(call: CallEvent): Promise<void> {
    const { task, id, state, output } = call;
    const { decision, approval } = await backend.submit(tenant, call);
    if (approval) held.set(approval.id, call);
    if (!stops(decision)) await backend.submit(tenant, { type: "result", task, id, state: state as Outcome, output });
  }

  async function play(events: ChainEvent[], ageMs: number): Promise<void> {
    for (const [index, event] of events.entries()) {
      past = Math.round(Date.now() - ageMs) + index * EVENT_MS;
      await (event.type === "call" ? attempt(event) : backend.submit(tenant, event));
    }
  }

  for (let index = 0; index < ORDINARY_TASKS; index++) await play(ordinaryStory(index), ageOf(index));
  for (const [index, events] of NOTABLE_STORIES.entries()) {
    await play(events, (NOTABLE_STORIES.length - index) * 3 * MINUTE_MS);
  }
  past = undefined;

  return {
    ...backend,
    /** As an agent would, the demo sends a call again once it is approved. */
    async review(...request) {
      const approval = await backend.review(...request);
      const call = held.get(approval.id);
      if (call && approval.status === "approved") await attempt(call);
      return approval;
    },
  };
}
