export const DEFAULT_HOST = "127.0.0.1";
export const DEFAULT_PORT = 8470;
/** Room for a large tool result, while a few such requests at once still fit in memory. */
export const DEFAULT_MAX_BODY_BYTES = 8 * 1024 * 1024;
/** About all that one process can decide, so that only a lower setting ever slows real work. */
export const DEFAULT_REQUESTS_PER_SECOND = 30_000;
