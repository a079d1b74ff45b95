/** The place is kept in the fragment, so every view has a link and the server needs no route for it. */
import { useSyncExternalStore } from "react";

export type Params = Record<string, string | undefined>;

export function withQuery(path: string, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).filter((pair): pair is [string, string] => !!pair[1]));
  return query.size > 0 ? `${path}?${query}` : path;
}

export const link = (page: string, params?: Params): string => withQuery(`#/${page}`, params);

/** Changes the place without a new entry in the history. */
export const replace = (page: string, params?: Params): void => location.replace(link(page, params));

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function useRoute(): { page: string; params: Params } {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [, page = "", query] = /^#\/([^?]*)(.*)/.exec(hash) ?? [];
  return { page, params: Object.fromEntries(new URLSearchParams(query)) };
}
