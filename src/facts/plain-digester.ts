import type { Digester } from "./types.ts";

/** Hides nothing. For analysis and the lab, where facts are never stored. */
export const plainDigester: Digester = {
  digest: (text) => text,
  blind: (hashes) => hashes,
};
