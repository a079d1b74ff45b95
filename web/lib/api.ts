import { useEffect, useRef, useState } from "react";
import useSWR, { type SWRConfiguration, type SWRResponse, useSWRConfig } from "swr";
import type { Overview } from "../../src/console/types.ts";
import type { Caller } from "../../src/server/types.ts";
import { currentToken, signOut } from "./session.ts";

export const POLL_MS = 2000;
const READ_TIMEOUT_MS = 15_000;
const OVERVIEW = "console/overview";

export class ApiError extends Error {
  /** Left out where no answer came. */
  readonly status?: number;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

export async function request(path: string, init?: RequestInit): Promise<Response> {
  const token = currentToken();
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(`v1/${path}`, { ...init, headers, cache: "no-store" }).catch(() => {
    throw new ApiError("The service did not answer.");
  });
  if (response.ok) return response;
  const failure = await response.json().catch(() => undefined);
  const message: string = failure?.error?.message ?? `The service answered with HTTP ${response.status}.`;
  if (response.status === 401 && token === currentToken()) signOut(message);
  throw new ApiError(message, response.status);
}

export const get = async <Answer>(path: string): Promise<Answer> =>
  (await request(path, { signal: AbortSignal.timeout(READ_TIMEOUT_MS) })).json();

export const post = async <Answer>(path: string, body: object): Promise<Answer> =>
  (await request(path, { method: "POST", body: JSON.stringify(body) })).json();

const isPassing = ({ status = 503 }: ApiError): boolean => status === 429 || status >= 500;

export const READING: SWRConfiguration = {
  fetcher: get,
  // Loopback answers with no network, and a service that does not must be reported.
  refreshWhenOffline: true,
  dedupingInterval: POLL_MS / 4,
  onErrorRetry(error, _key, _config, retry) {
    if (isPassing(error)) setTimeout(retry, POLL_MS);
  },
};

export type Read<Data> = Pick<SWRResponse<Data, ApiError>, "data" | "error">;

/** Only the shell polls. Pages read what it last got. */
export const useOverview = (refreshInterval = 0): Read<Overview> =>
  useSWR(OVERVIEW, { refreshInterval, revalidateIfStale: false });

/** Pages are only shown once this is known. */
export const useCaller = (): Caller => useSWR("me", { revalidateIfStale: false }).data;

export function useWhenChanged(signal: unknown, react: () => unknown): void {
  const last = useRef(signal);
  useEffect(() => {
    if (last.current !== undefined && last.current !== signal) react();
    last.current = signal;
  });
}

/** Reads `path`, and again whenever the ledger has moved. */
export function useLive<Data>(path: string | null): SWRResponse<Data, ApiError> {
  const read = useSWR<Data, ApiError>(path);
  useWhenChanged(useOverview().data, read.mutate);
  return read;
}

export interface Action {
  run(work: () => Promise<unknown>): Promise<void>;
  isBusy: boolean;
  error?: ApiError;
}

/** Something that a person asks for. Whatever came of it, what is on screen is then read again. */
export function useAction(): Action {
  const { mutate } = useSWRConfig();
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  async function run(work: () => Promise<unknown>): Promise<void> {
    setState({ isBusy: true });
    const error = await work().then(
      () => undefined,
      (failure: ApiError) => failure,
    );
    await mutate(() => true);
    setState({ isBusy: false, error });
  }
  return { ...state, run };
}

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Fit for a file name and a command line, whatever an id holds. */
export const fileStem = (...ids: string[]): string =>
  ids.map((id) => id.replace(/[^a-z\d]+/gi, "-").slice(0, 60)).join("-");
