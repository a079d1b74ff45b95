/** Input past these bounds is refused. */
export const MAX_EVENT_BYTES = 32 * 1024 * 1024;
export const MAX_NESTING = 64;
/** Labels climb from a sub-agent to each ancestor, so depth bounds the cost of a call. */
export const MAX_DELEGATION_DEPTH = 128;
export const MAX_DESTINATIONS_PER_CALL = 10_000;

/** Past these bounds the guard keeps less and decides more strictly. */
export const MAX_OPEN_CALLS = 64;
export const MAX_READERS = 1024;
export const MAX_ID_VALUES = 1024;
export const MAX_VALUES_PER_EVENT = 20_000;
export const MAX_REMEMBERED_WORDS = 500_000;
export const MAX_PASSAGE_CHARACTERS = 8192;
