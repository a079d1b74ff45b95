import { ChevronDown, ChevronsUpDown, ChevronUp } from "lucide-react";
import { type CSSProperties, type KeyboardEvent, useRef, useState } from "react";
import type { StepView } from "../../src/console/types.ts";
import { useWhenChanged } from "../lib/api.ts";
import { counted, number } from "../lib/format.ts";
import { Badge, LabelChip } from "../ui/badges.tsx";
import { Text } from "../ui/text.tsx";
import { lanesOf, rowsOf } from "./layout.ts";
import { type Flow, flowsInto } from "./paths.ts";
import { Flows, flowsWidth, Rails, ROW_HEIGHT } from "./wires.tsx";
import { nameOf, particularsOf, progressOf, STATE_WORDS, shortId, statusOf } from "./wording.ts";

const OPENED_AT_ONCE = 50;
/** More lanes leave no room for their names. */
const MOST_NAMED_LANES = 3;

interface Props {
  steps: readonly StepView[];
  selected: StepView;
  onSelect(key: string): void;
}

interface NodeProps {
  step: StepView;
  column: number;
  hasRuns: boolean;
  isSelected: boolean;
  flow?: Flow;
  onSelect(): void;
}

function StepNode({ step, column, hasRuns, isSelected, flow, onSelect }: NodeProps) {
  const { kind, id, run, state, labels, inferred, turn } = step;
  const status = statusOf(step);
  const isCall = kind === "call";
  const details = [shortId(id), hasRuns && run, progressOf(step), turn && `turn ${shortId(turn)}`];
  return (
    <li data-state={state} style={{ "--column": column } as CSSProperties}>
      <span className="dot" data-tone={status?.tone ?? flow?.fact} data-kind={kind} />
      <button
        type="button"
        className="node"
        data-tone={isSelected ? status?.tone : flow?.fact}
        data-lit={flow && true}
        data-kind={kind}
        aria-current={isSelected ? "step" : undefined}
        tabIndex={isSelected ? 0 : -1}
        onClick={onSelect}
      >
        <span className="node-text">
          <span>
            <span className={isCall ? "tool" : undefined}>
              <Text>{nameOf(step)}</Text>
            </span>{" "}
            <Text>{particularsOf(step)}</Text>
          </span>
          {isCall && (
            <span className="quiet small">
              <Text>{details.filter(Boolean).join(" · ")}</Text>
            </span>
          )}
        </span>
        {labels.map((label) => (
          <LabelChip key={label} label={label} inferred={inferred} />
        ))}
        {status ? <Badge tone={status.tone}>{status.words}</Badge> : null}
      </button>
    </li>
  );
}

function FoldNode({ folded, onOpen }: { folded: StepView[]; onOpen(): void }) {
  const names = [...new Set(folded.map(nameOf))];
  const found = folded.filter(({ findings }) => findings.length > 0).length;
  return (
    <li>
      <button type="button" className="node fold" onClick={onOpen}>
        <ChevronsUpDown />
        <span className="node-text">
          <span>
            {number(folded.length)} more steps{found > 0 && `, ${number(found)} with findings`}:{" "}
            <Text>{names.slice(0, 6).join(", ")}</Text>
          </span>
        </span>
      </button>
    </li>
  );
}

function FindingStepper({ steps, selected, onSelect }: Props) {
  const found = steps.filter(({ findings }) => findings.length > 0);
  const neighbours = [
    ["Previous finding", ChevronUp, found.findLast(({ seq }) => seq < selected.seq)],
    ["Next finding", ChevronDown, found.find(({ seq }) => seq > selected.seq)],
  ] as const;
  if (found.length < 2) return null;
  return (
    <span className="row">
      <span className="quiet small">{counted(found.length, "step")} with findings</span>
      {neighbours.map(([label, Icon, step]) => (
        <button
          key={label}
          type="button"
          className="button bare"
          aria-label={label}
          aria-disabled={!step}
          onClick={() => step && onSelect(step.key)}
        >
          <Icon />
        </button>
      ))}
    </span>
  );
}

const LEGEND = (
  <footer className="legend quiet small">
    {(["succeeded", "denied", "unobserved", "proposed"] as const).map((state) => (
      <span key={state} data-state={state}>
        <span className="dot" /> {STATE_WORDS[state]}
      </span>
    ))}
    <span>
      <span className="line" /> observed
    </span>
    <span>
      <span className="line" data-inferred /> inferred
    </span>
  </footer>
);

function moveByArrows(event: KeyboardEvent<HTMLElement>): void {
  const nodes = [...event.currentTarget.querySelectorAll<HTMLElement>(".node")];
  const at = nodes.indexOf(event.target as HTMLElement);
  const next = nodes[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: nodes.length - 1 }[event.key] ?? -1];
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (!next.matches(".fold")) next.click();
}

export function ChainGraph(props: Props) {
  const { steps, selected, onSelect } = props;
  const [opened, setOpened] = useState(new Set<string>());
  const list = useRef<HTMLOListElement>(null);
  // An opened fold is gone, and the focus would go with it.
  useWhenChanged(`${opened.size} ${selected.key}`, () => {
    if (document.activeElement === document.body) list.current?.querySelector<HTMLElement>("[aria-current]")?.focus();
  });

  const flows = flowsInto(steps, selected);
  const rows = rowsOf(steps, selected, flows, opened);
  const lanes = lanesOf(rows);
  const columns = new Set(Array.from(lanes.values(), ({ column }) => column)).size;
  const isNamed = lanes.size > 1 && lanes.size <= MOST_NAMED_LANES;
  const lit = new Map(flows.flatMap((flow) => flow.sources.map((source) => [source, flow])));
  const sizes = { "--columns": columns, "--row": `${ROW_HEIGHT}px`, "--flows": `${flowsWidth(flows.length)}px` };

  function open(folded: StepView[]): void {
    const keys = folded.slice(0, OPENED_AT_ONCE).map(({ key }) => key);
    setOpened(new Set([...opened, ...keys]));
    onSelect(keys[0] as string);
  }

  return (
    <section className="card graph" aria-label="Chain" data-named={isNamed || undefined} style={sizes as CSSProperties}>
      <header className="row spread">
        <h2>Chain</h2>
        <FindingStepper {...props} />
      </header>
      {isNamed && (
        <div className="lane-names quiet small" aria-hidden>
          {Array.from(lanes.keys(), (run) => (
            <Text key={run}>{run}</Text>
          ))}
        </div>
      )}
      <div className="canvas">
        <Rails rows={rows} lanes={lanes} columns={columns} />
        <ol ref={list} onKeyDown={moveByArrows}>
          {rows.map((row) =>
            "step" in row ? (
              <StepNode
                key={`step ${row.step.key}`}
                step={row.step}
                column={lanes.get(row.step.run)?.column ?? 0}
                hasRuns={lanes.size > 1}
                isSelected={row.step === selected}
                flow={lit.get(row.step)}
                onSelect={() => onSelect(row.step.key)}
              />
            ) : (
              <FoldNode key={`fold ${row.folded[0]?.key}`} folded={row.folded} onOpen={() => open(row.folded)} />
            ),
          )}
        </ol>
        <Flows rows={rows} flows={flows} sink={selected} />
      </div>
      {LEGEND}
    </section>
  );
}
