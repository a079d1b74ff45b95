/** A policy past these bounds is refused. Ten thousand labelled tools take about half of each of the first two. */
export const MAX_POLICY_BYTES = 2 * 1024 * 1024;
export const MAX_POLICY_VALUES = 250_000;
export const MAX_DECLARED_FIELDS = 32;
export const MAX_GLOB_LENGTH = 512;
export const MAX_GLOB_ALTERNATIVES = 256;

/** Tool names come from callers, so what is remembered about them is capped. */
export const MAX_CACHED_NAMES = 4096;
