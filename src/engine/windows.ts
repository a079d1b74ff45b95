/**
 * Exact sums over a rolling window, whatever order the times arrive in. Time is cut into spans of one window.
 * Each span is a tree of rows: a node lists its entries until there are too many, then keeps its children's sums.
 */
import { add, subtract } from "../facts/decimal.ts";
import type { Table } from "./types.ts";

type Entry = readonly [at: number, amount: string];
interface Node {
  total: string;
  entries?: readonly Entry[];
  children?: readonly string[];
}
interface Span {
  key: string;
  start: number;
  width: number;
}

const FAN_OUT = 16;
const MAX_ENTRIES = 32;
/** A window reaches one span back, and one more is kept for a clock that is set back. */
const SPANS_KEPT = 3;

const nodeAt = (table: Table, span: Span): Node | undefined => table.get(span.key) as Node | undefined;
const rootSpan = (key: string, index: number, width: number): Span => ({
  key: `${key}@${index}`,
  start: index * width,
  width,
});
const childWidth = (span: Span): number => Math.ceil(span.width / FAN_OUT);
const childIndex = (span: Span, at: number): number => Math.floor((at - span.start) / childWidth(span));

function childSpan(span: Span, index: number): Span {
  const width = childWidth(span);
  return { key: `${span.key}.${index}`, start: span.start + index * width, width };
}

function insert(table: Table, span: Span, at: number, amount: string): void {
  const node = nodeAt(table, span) ?? { total: "0", entries: [] };
  const total = add(node.total, amount);
  if (node.children) {
    const index = childIndex(span, at);
    table.set(span.key, { total, children: node.children.with(index, add(node.children[index] ?? "0", amount)) });
    insert(table, childSpan(span, index), at, amount);
    return;
  }
  const known = node.entries ?? [];
  const same = known.findIndex(([time]) => time === at);
  const entries =
    same < 0 ? [...known, [at, amount] as const] : known.with(same, [at, add(known[same]?.[1] ?? "0", amount)]);
  if (entries.length <= MAX_ENTRIES) {
    table.set(span.key, { total, entries });
    return;
  }
  table.set(span.key, { total: "0", children: Array(FAN_OUT).fill("0") });
  for (const entry of entries) insert(table, span, ...entry);
}

function sumFrom(table: Table, span: Span, from: number): string {
  const node = from < span.start + span.width ? nodeAt(table, span) : undefined;
  if (!node) return "0";
  if (from <= span.start) return node.total;
  if (!node.children)
    return (node.entries ?? []).reduce((sum, [at, amount]) => (at >= from ? add(sum, amount) : sum), "0");
  const index = childIndex(span, from);
  return node.children.slice(index + 1).reduce(add, sumFrom(table, childSpan(span, index), from));
}

function drop(table: Table, span: Span): void {
  const node = nodeAt(table, span);
  if (!node) return;
  for (const index of node.children?.keys() ?? []) drop(table, childSpan(span, index));
  table.delete(span.key);
}

export interface Window {
  key: string;
  withinMs: number;
}

export function addInWindow(
  table: Table,
  { key, withinMs }: Window,
  at: number,
  amount: string,
  forget: boolean,
): void {
  const index = Math.floor(at / withinMs);
  const span = rootSpan(key, index, withinMs);
  if (!nodeAt(table, span)) {
    // The span is forgotten, and the entry to take back with it.
    if (amount.startsWith("-")) return;
    if (forget) drop(table, rootSpan(key, index - SPANS_KEPT, withinMs));
  }
  insert(table, span, at, amount);
}

/** The sum of what lies less than a window from `at`. Later times count too: a record may be out of order. */
export function sumInWindow(table: Table, { key, withinMs }: Window, at: number): string {
  const index = Math.floor(at / withinMs);
  const [before, current, next] = [-1, 0, 1].map((step) => rootSpan(key, index + step, withinMs)) as [Span, Span, Span];
  const ahead = subtract(sumFrom(table, next, next.start), sumFrom(table, next, at + withinMs));
  return add(add(sumFrom(table, before, at - withinMs + 1), sumFrom(table, current, current.start)), ahead);
}
