import useSWR from "swr";
import type { ChainView } from "../../src/console/types.ts";
import type { LedgerRecord } from "../../src/ledger/types.ts";
import { type Read, useLive, useWhenChanged } from "../lib/api.ts";
import { withQuery } from "../lib/route.ts";

/** A long chain is costly to read, so it is read again only once its own newest record has changed. */
export function useChain(task: string): Read<ChainView> {
  const read = useSWR<ChainView>(withQuery("console/chain", { task }));
  const newest = useLive<LedgerRecord[]>(withQuery("records", { task, descending: "true", limit: "1" }));
  useWhenChanged(newest.data?.[0]?.seq, read.mutate);
  return read;
}
