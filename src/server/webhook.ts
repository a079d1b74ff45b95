/** Announces requests for approval and incidents, signed as Standard Webhooks specifies. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { Webhook } from "standardwebhooks";
import { ChainbrakeError } from "../errors.ts";

/** The pause before each further attempt. Together they span most of an approval's default lifetime. */
const RETRY_PAUSES_MS = [1000, 5000, 30_000, 120_000, 600_000, 1_800_000];
const ATTEMPT_TIMEOUT_MS = 5000;
/** Bounds memory while the receiver is away. What is dropped is still in the ledger. */
const MAX_UNDELIVERED = 1000;
const SECRET = /^whsec_[A-Za-z\d+/]{32,}={0,2}$/;

export interface WebhookOptions {
  url: string;
  secret: string | undefined;
  log: Logger;
  retryPausesMs?: readonly number[];
}

export class Announcer {
  readonly #options: WebhookOptions;
  readonly #signer: Webhook;
  readonly #undelivered = new Set<Promise<void>>();
  readonly #closing = new AbortController();

  constructor(options: WebhookOptions) {
    const { url, secret = "" } = options;
    const parsed = URL.parse(url);
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
      throw new ChainbrakeError("INVALID_USAGE", "--webhook takes an http or https URL, without a user or password.");
    }
    if (!SECRET.test(secret)) {
      throw new ChainbrakeError(
        "INVALID_USAGE",
        "--webhook needs CHAINBRAKE_WEBHOOK_SECRET. Make one with: echo whsec_$(openssl rand -base64 32)",
      );
    }
    this.#options = options;
    this.#signer = new Webhook(secret);
  }

  announce(type: "approval.requested" | "incident.raised", data: object): void {
    const id = `msg_${randomUUID()}`;
    if (this.#undelivered.size >= MAX_UNDELIVERED) {
      this.#options.log.error({ id, type }, "webhook dropped: too many are undelivered");
      return;
    }
    const body = JSON.stringify({ type, timestamp: new Date().toISOString(), data });
    const delivery = this.#deliver(id, body).finally(() => this.#undelivered.delete(delivery));
    this.#undelivered.add(delivery);
  }

  /** Gives each waiting message one last attempt. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#undelivered);
  }

  async #deliver(id: string, body: string): Promise<void> {
    const { log, retryPausesMs = RETRY_PAUSES_MS } = this.#options;
    for (let attempt = 1; ; attempt++) {
      const problem = await this.#send(id, body).catch((error) => error.cause?.code ?? error.name);
      if (problem === undefined) return;
      const pause = this.#closing.signal.aborted ? undefined : retryPausesMs[attempt - 1];
      if (pause === undefined) return log.error({ id, attempt, problem }, "webhook given up");
      log.warn({ id, attempt, problem }, "webhook failed");
      // A signal of its own, since a thousand listeners on one would raise a warning.
      await sleep(pause, undefined, { signal: AbortSignal.any([this.#closing.signal]) }).catch(() => undefined);
    }
  }

  /** Resolves to what went wrong, if anything did. */
  async #send(id: string, body: string): Promise<string | undefined> {
    const now = new Date();
    const response = await fetch(this.#options.url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
        "webhook-signature": this.#signer.sign(id, now, body),
      },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(ATTEMPT_TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `status ${response.status}`;
  }
}
