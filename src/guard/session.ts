/** A store under a policy: runs the guard's transactions, and then tells the listeners. */

import { type Advisor, openAdvisor, toolNamesOf } from "../advisor/advisor.ts";
import type { ToolNames } from "../advisor/briefing.ts";
import type { Advice, AdvisorOptions } from "../advisor/types.ts";
import { messageOf } from "../errors.ts";
import { policyHash } from "../ledger/policy-hash.ts";
import type { Store } from "../ledger/types.ts";
import { compilePolicy } from "../policy/compile.ts";
import type { PolicyDocument } from "../policy/index.ts";
import type { Policy } from "../policy/types.ts";
import { type Question, recentCalls } from "./advice.ts";
import type { LiveOptions } from "./backend-types.ts";
import { stableJson } from "./digests.ts";
import type { Scene } from "./scene.ts";

const DEFAULT_APPROVAL_LIFETIME_MS = 60 * 60_000;

interface Version {
  policy: Policy;
  toolNames: ToolNames;
  text: string;
  hash: string;
  isSaved: boolean;
  saving?: Promise<void>;
}

function versionOf(document: PolicyDocument): Version {
  const sorted = JSON.parse(stableJson(document)) as PolicyDocument;
  // The order of tools is part of the policy: among globs the first wins.
  const tools = Object.fromEntries(Object.keys(document.tools).map((name) => [name, sorted.tools[name]]));
  const text = JSON.stringify({ ...sorted, tools });
  // Compiled from the saved text, so that `verify` derives decisions under the very same policy.
  const policy = compilePolicy(JSON.parse(text));
  return { policy, toolNames: toolNamesOf(sorted, policy), text, hash: policyHash(text), isSaved: false };
}

export function reportError({ onError }: LiveOptions, error: unknown): void {
  try {
    if (onError) onError(error);
    else process.emitWarning(messageOf(error), "ChainbrakeWarning");
  } catch {
    // Nobody is left to tell, and a recorded decision must still reach its caller.
  }
}

export class Session {
  readonly store: Store;
  readonly options: LiveOptions;
  readonly now: () => number;
  #version: Version;
  #advisor: Promise<Advisor> | undefined;

  constructor(store: Store, document: PolicyDocument, options: LiveOptions) {
    this.store = store;
    this.options = options;
    this.now = options.now ?? Date.now;
    this.#version = versionOf(document);
  }

  get policyHash(): string {
    return this.#version.hash;
  }

  setPolicy(document: PolicyDocument): void {
    const version = versionOf(document);
    if (version.hash !== this.#version.hash) this.#version = version;
  }

  /** Runs `work` on one task, in one transaction. */
  async run<T>(tenant: string, task: string, work: (scene: Scene) => T): Promise<T> {
    const version = this.#version;
    if (!version.isSaved) await this.#save(version);
    const { store, options } = this;
    let scene!: Scene;
    const result = await store.transact(tenant, (transaction) => {
      scene = {
        transaction,
        tenant,
        task,
        state: { policy: version.policy, task: transaction.task(task), tenant: transaction.tenant, live: true },
        now: this.now(),
        policyHash: version.hash,
        digester: store.digester,
        monitors: options.mode === "monitor",
        approvalLifetimeMs: options.approvalLifetimeMs ?? DEFAULT_APPROVAL_LIFETIME_MS,
      };
      return work(scene);
    });
    if (scene.requested) this.tell(options.onApprovalRequest, scene.requested);
    for (const incident of scene.incidents ?? []) this.tell(options.onIncident, structuredClone(incident));
    if (scene.canRelease) await store.release(tenant, task).catch(this.report);
    return result;
  }

  async advise(tenant: string, task: string, { asks }: Question): Promise<Advice> {
    this.#advisor ??= openAdvisor(this.options.advisor as AdvisorOptions);
    const advisor = await this.#advisor;
    return advisor(asks, await recentCalls(this.store, tenant, task), this.#version.toolNames);
  }

  tell<Args extends unknown[]>(listener: ((...args: Args) => unknown) | undefined, ...args: Args): void {
    try {
      const result = listener?.(...args);
      if (result instanceof Promise) result.catch(this.report);
    } catch (error) {
      this.report(error);
    }
  }

  readonly report = (error: unknown): void => reportError(this.options, error);

  async #save(version: Version): Promise<void> {
    version.saving ??= this.store.savePolicy(version.hash, version.text).finally(() => {
      version.saving = undefined;
    });
    await version.saving;
    version.isSaved = true;
  }
}
