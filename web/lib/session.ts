/** The bearer token. It lasts as long as the tab, and is in no cookie, so another site cannot make a request with it. */
import { useSyncExternalStore } from "react";

const KEY = "chainbrake-token";

export interface Session {
  token?: string;
  /** Why the last token was dropped. */
  problem?: string;
}

let session: Session = { token: sessionStorage.getItem(KEY) ?? undefined };
const listeners = new Set<() => void>();

function change(next: Session): void {
  session = next;
  if (next.token === undefined) sessionStorage.removeItem(KEY);
  else sessionStorage.setItem(KEY, next.token);
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const currentToken = (): string | undefined => session.token;
export const useSession = (): Session => useSyncExternalStore(subscribe, () => session);
export const signOut = (problem?: string): void => change({ problem });

export function signIn(token: string): void {
  change(/^[!-~]+$/.test(token) ? { token } : { problem: "That is not a token. Paste it whole, and nothing else." });
}

export function takeTokenFromLink(): void {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (token === undefined) return;
  location.replace("#/");
  signIn(token);
}
