/** Reading and answering approval requests, and ending those that have expired. */
import { ChainbrakeError } from "../errors.ts";
import {
  APPROVAL,
  type ApprovalRow,
  approvalRow,
  cancel,
  expireIfDue,
  HELD,
  type HeldRow,
  hasExpired,
  statusAt,
  toApproval,
} from "./approvals.ts";
import type { Approval, ApprovalQuery, Review } from "./backend-types.ts";
import { applyReview } from "./reviews.ts";
import type { Scene } from "./scene.ts";
import type { Session } from "./session.ts";
import { checkReview } from "./shapes.ts";

const DEFAULT_LISTED = 200;
const PAGE_ROWS = 200;
const SWEEP_INTERVAL_MS = 10_000;

const notFound = (id: string): ChainbrakeError =>
  new ChainbrakeError("NOT_FOUND", `There is no approval request ${id}.`);

export class Inbox {
  readonly #session: Session;
  /** When each tenant was last swept. */
  readonly #swept = new Map<string, number>();
  readonly #sweeping = new Set<Promise<void>>();
  /** Tenants that may have a request pending. The timer runs only while there is one. */
  readonly #watched = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(session: Session) {
    this.#session = session;
  }

  async get(tenant: string, id: string): Promise<Approval> {
    const row = await this.#read(tenant, id);
    const now = this.#session.now();
    if (row.status === "pending" && hasExpired(row, now)) await this.#change(row, expireIfDue);
    return toApproval(row, now);
  }

  async list({ tenant, task, status = "pending", limit = DEFAULT_LISTED }: ApprovalQuery = {}): Promise<Approval[]> {
    await this.sweep(tenant);
    const now = this.#session.now();
    const found: HeldRow[] = [];
    for await (const row of this.#rows(tenant, status === "pending" ? HELD : APPROVAL, true)) {
      if ((task ?? row.task) !== row.task || (status !== "all" && statusAt(row, now) !== status)) continue;
      const lacksPayload = status === "all" && row.status === "pending";
      found.push(lacksPayload ? await this.#read(row.tenant, row.id) : row);
      if (tenant !== undefined && found.length >= limit) break;
    }
    found.sort((a, b) => Date.parse(b.requestedAt) - Date.parse(a.requestedAt));
    return found.slice(0, limit).map((row) => toApproval(row, now));
  }

  async review(tenant: string, id: string, review: Review): Promise<Approval> {
    checkReview(review);
    return this.#change(await this.get(tenant, id), (scene, row) => applyReview(scene, row, review));
  }

  async cancel(tenant: string, id: string): Promise<Approval> {
    return this.#change(await this.#read(tenant, id), cancel);
  }

  /** Resolves to whether any request is still pending. */
  async sweep(tenant?: string): Promise<boolean> {
    let isAnyPending = false;
    for await (const row of this.#rows(tenant, HELD, false, 4)) {
      if (hasExpired(row, this.#session.now())) await this.#change(row, expireIfDue);
      else isAnyPending = true;
      if (isAnyPending && tenant !== undefined) break;
    }
    return isAnyPending;
  }

  /** Sweeps in the background now and then, so that a payload is erased even if nobody looks at its request. */
  tend(tenant: string, hasAsked: boolean): void {
    if (hasAsked) this.#watch(tenant);
    if (this.#session.now() - (this.#swept.get(tenant) ?? -Infinity) >= SWEEP_INTERVAL_MS) this.#sweepQuietly(tenant);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await Promise.all(this.#sweeping);
  }

  #watch(tenant: string): void {
    if (this.#isClosed) return;
    this.#watched.add(tenant);
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      for (const watched of this.#watched) this.#sweepQuietly(watched);
      this.#watched.clear();
    }, SWEEP_INTERVAL_MS).unref();
  }

  #sweepQuietly(tenant: string): void {
    if (this.#isClosed) return;
    this.#swept.set(tenant, this.#session.now());
    const sweeping = this.sweep(tenant)
      // A store that is away already fails the calls, so the sweep only tries again.
      .catch(() => true)
      .then((isAnyPending) => {
        this.#sweeping.delete(sweeping);
        if (isAnyPending) this.#watch(tenant);
      });
    this.#sweeping.add(sweeping);
  }

  /** Paging by key works within one tenant only. */
  async *#rows(
    tenant: string | undefined,
    prefix: string,
    descending: boolean,
    size = PAGE_ROWS,
  ): AsyncIterable<HeldRow> {
    const limit = tenant === undefined ? undefined : size;
    for (let after: string | undefined; ; ) {
      const page = await this.#session.store.rows({ tenant, prefix, after, descending, limit });
      for (const { row } of page) yield row as HeldRow;
      if (limit === undefined || page.length < limit) return;
      after = page.at(-1)?.key;
    }
  }

  async #read(tenant: string, id: string): Promise<HeldRow> {
    const row = await this.#session.store.transact(
      tenant,
      (transaction) =>
        (transaction.tenant.get(HELD + id) as HeldRow | undefined) ?? approvalRow(transaction.tenant, id),
    );
    if (!row) throw notFound(id);
    return row;
  }

  #change(
    { tenant, task, id }: Pick<Approval, "tenant" | "task" | "id">,
    change: (scene: Scene, row: ApprovalRow) => ApprovalRow,
  ): Promise<Approval> {
    return this.#session.run(tenant, task, (scene) => {
      const row = approvalRow(scene.state.tenant, id);
      if (!row) throw notFound(id);
      return toApproval(change(scene, row), scene.now);
    });
  }
}
