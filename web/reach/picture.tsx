/** The permission graph in columns, with one capability lit. */
import type { CapabilityView, ReachView } from "../../src/console/types.ts";
import type { GraphEdge, GraphNode } from "../../src/reach/types.ts";
import { number } from "../lib/format.ts";
import { isLabel, LabelChip } from "../ui/badges.tsx";
import { Text } from "../ui/text.tsx";

const ROW = 36;
/** Of a large policy, the shortest chain comes first, then what else the capability touches. */
const MOST_ROWS = 30;
/** Short columns spread over no more than this, so that they are seen without scrolling. */
const ROWS_IN_VIEW = 11;
const GAP = 0.5;

const COLUMNS: { title: string; kinds: GraphNode["kind"][]; width: number }[] = [
  { title: "Started by", kinds: ["principal"], width: 0.9 },
  { title: "Agents", kinds: ["agent"], width: 1.2 },
  { title: "Tools", kinds: ["tool"], width: 2.15 },
  { title: "They touch", kinds: ["resource", "destination"], width: 1 },
];

interface Box {
  node: GraphNode;
  left: number;
  right: number;
  y: number;
}

/** The agent, those it may delegate to, who starts it, the capability's tools, and what those touch. */
function litBy({ nodes, edges }: ReachView, capability: CapabilityView | undefined): Set<string> {
  if (!capability) return new Set();
  const start = capability.agent ? `agent:${capability.agent}` : nodes.find(({ kind }) => kind === "agent")?.id;
  const tools = new Set(Object.values(capability.parts).flatMap((names) => names.map((name) => `tool:${name}`)));
  const outgoing = Map.groupBy(edges, ({ from }) => from);
  const lit = new Set([start as string]);
  for (const id of lit) {
    for (const { kind, to } of outgoing.get(id) ?? []) if (kind !== "calls" || tools.has(to)) lit.add(to);
  }
  for (const { kind, from, to } of edges) if (kind === "starts" && to === start) lit.add(from);
  return lit;
}

function wire(from: Box, to: Box): string {
  // A delegation stays within its column, so it bows out to the left, and ends in an arrowhead.
  const drop = to.y - from.y - 16;
  if (from.left === to.left) return `M${from.left} ${from.y + 8}c-4 0 -4 ${drop} 0 ${drop}m-0.5 -4l0.5 4m-0.7 3l0.7 -3`;
  const middle = (from.right + to.left) / 2;
  return `M${from.right} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.left} ${to.y}`;
}

function layOut({ nodes }: ReachView, lit: Set<string>, called: string[] = []) {
  const weight = ({ id, name }: GraphNode): number => Number(lit.has(id)) + Number(called.includes(name));
  const filled = COLUMNS.map((column) => {
    const all = column.kinds.flatMap((wanted) => nodes.filter(({ kind }) => kind === wanted));
    const kept = new Set(all.toSorted((a, b) => weight(b) - weight(a)).slice(0, MOST_ROWS));
    return { ...column, shown: all.filter((node) => kept.has(node)), leftOut: all.length - kept.size };
  }).filter(({ shown }) => shown.length > 0);
  const height = ROW * Math.max(...filled.map(({ shown }) => shown.length));
  const unit = 100 / filled.reduce((sum, { width }) => sum + width + GAP, -GAP);
  let edge = 0;
  const columns = filled.map((column) => {
    const [left, right] = [edge * unit, (edge + column.width) * unit];
    edge += column.width + GAP;
    const pitch = Math.max(ROW, Math.min(height, ROW * ROWS_IN_VIEW) / column.shown.length);
    const boxes = column.shown.map((node, row): Box => ({ node, left, right, y: (row + 0.5) * pitch }));
    return { ...column, left, right, boxes };
  });
  return { columns, height };
}

export function Picture({ reach, capability }: { reach: ReachView; capability?: CapabilityView }) {
  const lit = litBy(reach, capability);
  const { columns, height } = layOut(reach, lit, capability?.called);
  const boxes = new Map(columns.flatMap(({ boxes }) => boxes.map((box) => [box.node.id, box])));
  const wires = (wanted: (edge: GraphEdge) => boolean): string =>
    reach.edges
      .filter((edge) => boxes.has(edge.from) && boxes.has(edge.to) && wanted(edge))
      .map(({ from, to }) => wire(boxes.get(from) as Box, boxes.get(to) as Box))
      .join("");
  const isLit = ({ from, to }: GraphEdge): boolean => lit.has(from) && lit.has(to);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section className="card picture" aria-label="Permission graph" tabIndex={0}>
      <div className="sheet" style={{ height }} data-tone={capability?.covered ? "accent" : "block"}>
        <svg viewBox={`0 0 100 ${height}`} preserveAspectRatio="none" aria-hidden>
          <path d={wires(({ kind }) => kind !== "delegates")} />
          <path d={wires(({ kind }) => kind === "delegates")} className="delegates" />
          <path d={wires((edge) => isLit(edge) && edge.kind !== "delegates")} className="lit" />
          <path d={wires((edge) => isLit(edge) && edge.kind === "delegates")} className="lit delegates" />
        </svg>
        {columns.map(({ title, left, right, boxes, leftOut }) => (
          <div key={title} className="column" style={{ left: `${left}%`, width: `${right - left}%` }}>
            <h3>
              {title} {leftOut > 0 && `(${number(leftOut)} not shown)`}
            </h3>
            <ul>
              {boxes.map(({ node: { id, kind, name, labels = [] }, y }) => (
                <li key={id} style={{ top: y }} data-lit={lit.has(id) || undefined} data-kind={kind}>
                  <Text mono={kind === "tool"}>{name}</Text>
                  {labels
                    .filter(isLabel)
                    .filter((label) => label !== "private" || !labels.includes("secret"))
                    .map((label) => (
                      <LabelChip key={label} label={label} />
                    ))}
                  {!labels.some(isLabel) && <span className="quiet small">{labels.join(", ")}</span>}
                </li>
              ))}
            </ul>
          </div>
        ))}
      </div>
      {reach.edges.some(({ kind }) => kind === "delegates") && (
        <footer className="legend quiet small">
          <span>
            <span className="line" data-inferred /> may delegate
          </span>
        </footer>
      )}
    </section>
  );
}
