import useSWR from "swr";
import type { ChainView } from "../../src/console/types.ts";
import type { LedgerRecord } from "../../src/ledger/types.ts";
import { get, type Read, useOverview, useWhenChanged } from "../lib/api.ts";
import { withQuery } from "../lib/route.ts";

export const chainPath = (task: string): string => withQuery("console/chain", { task });

/** A long chain is costly to read, so it is read again only once it lacks its task's newest record. */
export function useChain(task: string): Read<ChainView> {
  const read = useSWR<ChainView>(chainPath(task));
  useWhenChanged(useOverview().data, async () => {
    const path = withQuery("records", { task, descending: "true", limit: "1" });
    const [newest] = await get<LedgerRecord[]>(path).catch(() => []);
    if (!newest || newest.seq !== read.data?.head) await read.mutate();
  });
  return read;
}
