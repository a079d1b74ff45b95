import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import useSWRInfinite from "swr/infinite";
import type { Page } from "../../src/console/types.ts";
import { DECISIONS } from "../../src/policy/types.ts";
import { useOverview, useWhenChanged } from "../lib/api.ts";
import { type Params, withQuery } from "../lib/route.ts";
import { DECISION_WORDS } from "./badges.tsx";
import { Empty, Loaded } from "./screens.tsx";

export const DECISION_FILTER = [
  ["", "Any decision"] as const,
  ...DECISIONS.toReversed().map((decision) => [decision, DECISION_WORDS[decision]] as const),
];

interface Props<Item> {
  path: string;
  filters: Params;
  columns: string[];
  /** For a ledger with nothing in it. */
  empty: ReactNode;
  children(item: Item): ReactNode;
}

/** A searched list, newest first. */
export function Paged<Item>({ path, filters, columns, empty, children }: Props<Item>) {
  const read = useSWRInfinite<Page<Item>>(
    (_, last?: Page<Item>) => (last && !last.next ? null : withQuery(path, { ...filters, before: last?.next })),
    { keepPreviousData: true, revalidateOnMount: true },
  );
  const isFiltered = Object.values(filters).some(Boolean);
  // A search can be costly, and older pages should hold still while they are read.
  useWhenChanged(useOverview().data, () => !isFiltered && read.size === 1 && read.mutate());

  function list(pages: Page<Item>[]): ReactNode {
    const items = pages.flatMap((page) => page.items);
    const hasMore = pages.at(-1)?.next !== undefined;
    if (items.length === 0 && !isFiltered) return empty;
    return (
      <>
        {items.length === 0 ? (
          <Empty icon={SearchX} title={hasMore ? "No match so far" : "Nothing matches"}>
            {hasMore ? "The newest part of the ledger has none." : "Try fewer words, or another filter."}
          </Empty>
        ) : (
          <Table columns={columns}>{items.map(children)}</Table>
        )}
        {hasMore && (
          <button type="button" className="button more" onClick={() => read.setSize(pages.length + 1)}>
            {isFiltered ? "Search further back" : "Show older"}
          </button>
        )}
      </>
    );
  }
  return <Loaded read={read}>{list}</Loaded>;
}

export function Table({ columns, children }: { columns: string[]; children: ReactNode }) {
  return (
    <div className="card flush">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
