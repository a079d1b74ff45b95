import { MAX_CACHED_NAMES } from "./bounds.ts";

/** Starts afresh when full: only a caller that invents names ever fills it. */
export function memoise<Value>(compute: (name: string) => Value): (name: string) => Value {
  const cache = new Map<string, Value>();
  return (name) => {
    let value = cache.get(name);
    if (value === undefined) {
      if (cache.size >= MAX_CACHED_NAMES) cache.clear();
      value = compute(name);
      cache.set(name, value);
    }
    return value;
  };
}
