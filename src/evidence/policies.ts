import { policyHash } from "../ledger/policy-hash.ts";
import { compilePolicy } from "../policy/compile.ts";
import type { Policy } from "../policy/types.ts";

const MAX_COMPILED = 32;

/** Stored policies by hash. One whose text does not match its hash counts as missing. */
export class Policies {
  readonly #textOf: (hash: string) => Promise<string | undefined>;
  readonly #compiled = new Map<string, Policy | undefined>();

  constructor(textOf: (hash: string) => Promise<string | undefined>) {
    this.#textOf = textOf;
  }

  async text(hash: string): Promise<string | undefined> {
    const text = await this.#textOf(hash);
    return typeof text === "string" && policyHash(text) === hash ? text : undefined;
  }

  async compiled(hash: string): Promise<Policy | undefined> {
    if (!this.#compiled.has(hash)) {
      if (this.#compiled.size >= MAX_COMPILED) this.#compiled.clear();
      const text = await this.text(hash);
      this.#compiled.set(hash, text === undefined ? undefined : compilePolicy(JSON.parse(text)));
    }
    return this.#compiled.get(hash);
  }
}
