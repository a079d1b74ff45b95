/** The graph's lines: runs and branches to the left of the steps, and the lit paths to their right. */
import type { StepView } from "../../src/console/types.ts";
import type { Lane, Row } from "./layout.ts";
import type { Flow } from "./paths.ts";

export const ROW_HEIGHT = 58;
const CHANNEL = 11;
const BEND = 8;

const middleOf = (row: number): number => (row + 0.5) * ROW_HEIGHT;
const rowOf = (rows: readonly Row[], step: StepView): number =>
  rows.findIndex((row) => "step" in row && row.step === step);

/** Columns are one unit wide here, and stretched by the style sheet. */
function curve(fromColumn: number, fromRow: number, toColumn: number, toRow: number): string {
  const [x1, x2, y2] = [fromColumn + 0.5, toColumn + 0.5, middleOf(toRow)];
  const [top, half] = [y2 - ROW_HEIGHT, y2 - ROW_HEIGHT / 2];
  return `M${x1} ${middleOf(fromRow)}V${top}C${x1} ${half} ${x2} ${half} ${x2} ${y2}`;
}

function railOf({ column, parent, first, last }: Lane): string {
  const rail = `M${column + 0.5} ${middleOf(first)}V${middleOf(last)}`;
  if (!parent) return rail;
  const rejoins = parent.last > last ? curve(column, last, parent.column, last + 1) : "";
  return curve(parent.column, first - 1, column, first) + rail + rejoins;
}

export function Rails({ rows, lanes, columns }: { rows: Row[]; lanes: Map<string, Lane>; columns: number }) {
  const placed = new Map<string, [column: number, row: number]>();
  const links: string[] = [];
  rows.forEach((row, index) => {
    if (!("step" in row)) return;
    const { id, run, after = [] } = row.step;
    const column = lanes.get(run)?.column ?? 0;
    for (const from of after.map((earlier) => placed.get(earlier))) {
      if (from && from[0] !== column) links.push(curve(...from, column, index));
    }
    placed.set(id, [column, index]);
  });
  const height = rows.length * ROW_HEIGHT;
  return (
    <svg className="rails" height={height} viewBox={`0 0 ${columns} ${height}`} preserveAspectRatio="none" aria-hidden>
      <path d={[...Array.from(lanes.values(), railOf), ...links].join("")} />
    </svg>
  );
}

export const flowsWidth = (count: number): number => (Math.max(count, 2) + 1) * CHANNEL + 2;

export function Flows({ rows, flows, sink }: { rows: Row[]; flows: Flow[]; sink: StepView }) {
  // The nearest source takes the innermost channel, so that no two paths cross.
  const nested = flows.toSorted((a, b) => (b.sources[0]?.seq ?? 0) - (a.sources[0]?.seq ?? 0));
  return (
    <svg className="flows" width={flowsWidth(flows.length)} height={rows.length * ROW_HEIGHT} aria-hidden>
      {nested.map(({ fact, evidence, sources }, index) => {
        const x = (index + 2) * CHANNEL;
        const end = middleOf(rowOf(rows, sink)) + (index - (nested.length - 1) / 2) * CHANNEL;
        const starts = sources.map((source) => rowOf(rows, source)).filter((row) => row >= 0);
        const taps = starts.map((row) => `M0 ${middleOf(row)}H${x - BEND}q${BEND} 0 ${BEND} ${BEND}`);
        const trunk = `M${x} ${middleOf(starts[0] ?? 0) + BEND}V${end - BEND}q0 ${BEND} ${-BEND} ${BEND}H6`;
        return (
          <g key={sources[0]?.key + fact} data-tone={fact} data-inferred={evidence === "inferred" || undefined}>
            <path className="flow" d={taps.join("") + trunk} />
            <path className="arrow" d={`M1 ${end}l8 -4.5v9z`} />
          </g>
        );
      })}
    </svg>
  );
}
