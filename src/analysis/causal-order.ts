/** Sorts events that arrived out of order: what a step depends on moves ahead of it, and nothing else moves. */
import { type CallEvent, type ChainEvent, type CheckpointEvent, MAIN_RUN } from "../events/types.ts";
import type { Located } from "./types.ts";

interface Node {
  item: Located;
  position: number;
  needs: Node[];
  /** A call's results and later states. */
  updates: Node[];
  /** For an update, its call. */
  call?: Node;
  displaced?: boolean;
  mark?: "entered" | "placed";
}

export const isStep = (event: ChainEvent): event is CallEvent | CheckpointEvent =>
  event.type === "call" || event.type === "checkpoint";

const seqOf = ({ item: { event } }: Node): number | undefined => (isStep(event) ? event.seq : undefined);

function link(nodes: Node[]): void {
  const steps = new Map<string, Node>();
  const delegations = new Map<string, Node>();
  for (const node of nodes) {
    const { event } = node.item;
    if (isStep(event) && !steps.has(event.id)) steps.set(event.id, node);
    if (event.type === "delegate" && !delegations.has(event.run)) delegations.set(event.run, node);
  }
  const numbered: { node: Node; run: string; seq: number }[] = [];
  const declaration = nodes.find(({ item }) => item.event.type === "task");
  for (const node of nodes) {
    const { event } = node.item;
    const needs = [declaration];
    if (event.type === "delegate") needs.push(delegations.get(event.parent ?? MAIN_RUN));
    if (isStep(event)) {
      const run = event.run ?? MAIN_RUN;
      needs.push(delegations.get(run));
      if (event.seq !== undefined) numbered.push({ node, run, seq: event.seq });
    }
    if (event.type === "call") for (const id of event.after ?? []) needs.push(steps.get(id));
    if (event.type === "call" || event.type === "result") {
      const first = steps.get(event.id);
      const seq = seqOf(node);
      // Under a number of its own, a repeated id is another attempt, which later results are about.
      if (first && seq !== undefined && seq !== seqOf(first)) steps.set(event.id, node);
      else if (first !== node) node.call = first;
      node.call?.updates.push(node);
    }
    node.needs = needs.filter((need) => need !== undefined).reverse();
  }
  const previous = new Map<string, Node>();
  for (const { node, run } of numbered.sort((a, b) => a.seq - b.seq)) {
    const before = previous.get(run);
    if (before) node.needs.push(before);
    previous.set(run, node);
  }
}

export function inCausalOrder(items: Located[]): Located[] {
  const nodes = items.map((item, position): Node => ({ item, position, needs: [], updates: [] }));
  link(nodes);
  const ordered: Located[] = [];
  const place = (node: Node): void => {
    if (node.mark !== "placed") ordered.push(node.item);
    node.mark = "placed";
  };
  for (const root of nodes) {
    if (root.mark || (root.call && root.call.mark !== "placed")) continue;
    // An explicit stack, since a task in reverse order is one path as long as the task.
    const path = [root];
    root.mark = "entered";
    for (let node = path.at(-1); node; node = path.at(-1)) {
      const need = node.needs.pop();
      if (need === undefined) {
        place(node);
        path.pop();
        // Where a call was out of place, the position of its results says nothing either.
        for (const update of node.updates) if (node.displaced || update.position < node.position) place(update);
      } else if (!need.mark) {
        need.mark = "entered";
        need.displaced = node.displaced = true;
        path.push(need);
      }
    }
  }
  return ordered;
}
