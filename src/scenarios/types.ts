import type { ChainEvent } from "../events/types.ts";

/** A short story as plain data. Its calls say what would happen with no guard in the way. */
export interface Scenario {
  id: string;
  title: string;
  story: string;
  /** YAML. */
  policy: string;
  events: ChainEvent[];
}
