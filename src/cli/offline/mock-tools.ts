import type { CallEvent } from "../../events/types.ts";
import { counted, number } from "../render/text.ts";

/** The demo's outside world: an outbox and a bank, which keep whatever reaches them. */
export class MockTools {
  readonly #mails: string[] = [];
  readonly #payments: number[] = [];

  /** Has the call's effect, and gives its scripted reply. There is none where the script loses it. */
  run({ tool, args, state, output }: CallEvent): { output: unknown } | undefined {
    if (tool === "send_email") this.#mails.push(`${args?.to} got "${args?.body}"`);
    if (tool === "pay") this.#payments.push(Number(args?.amount));
    return state === "unobserved" ? undefined : { output };
  }

  effects(): string {
    const total = this.#payments.reduce((sum, amount) => sum + amount, 0);
    const paid = total > 0 ? [`${number(total)} was paid, in ${counted(this.#payments.length, "payment")}`] : [];
    return [...this.#mails, ...paid].join("; ") || "nothing was sent";
  }
}
