import { hash } from "node:crypto";

/** Seeded choices. Each actor has its own, so that one's timing does not change what another chooses. */
export class Dice {
  readonly #seed: string;
  #rolls = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  below(bound: number): number {
    return hash("sha256", `${this.#seed} ${this.#rolls++}`, "buffer").readUInt32BE() % bound;
  }

  percent(chance: number): boolean {
    return this.below(100) < chance;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }
}
