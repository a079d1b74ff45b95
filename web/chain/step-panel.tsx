import type { StepView } from "../../src/console/types.ts";
import { counted, moment } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { Badge } from "../ui/badges.tsx";
import { Text } from "../ui/text.tsx";
import { Value } from "../ui/values.tsx";
import { Causes, Findings, type Mention } from "./findings.tsx";
import { stepBehind } from "./paths.ts";
import { StepFacts } from "./step-facts.tsx";
import { APPROVAL_STATUS, nameOf, progressOf, shortId, statusOf } from "./wording.ts";

export const mentionText = ({ step, tool }: Parameters<Mention>[0]): string =>
  tool ? `${shortId(step)} ${tool}` : step;

interface Props {
  steps: readonly StepView[];
  step: StepView;
  onSelect(key: string): void;
  /** What the model was given at this step. Only the lab knows it. */
  given?: unknown;
}

function Answer({ approval: { id, status, by, note } }: { approval: NonNullable<StepView["approval"]> }) {
  const words = status === "pending" ? "Waiting for a reviewer" : APPROVAL_STATUS[status].words;
  return (
    <section>
      <h3>Approval</h3>
      <p>
        <a href={link("approvals", { id })}>{words}</a>
        <Text>{(by ? ` by ${by}` : "") + (note ? `: ${note}` : "")}</Text>
      </p>
    </section>
  );
}

export function StepPanel({ steps, step, onSelect, given }: Props) {
  const { id, kind, effect, at, retries, findings, advice, lineage, approval, args, ids = {} } = step;
  const status = statusOf(step);
  const mention: Mention = (cause) => {
    const earlier = stepBehind(steps, step, cause);
    const text = <Text mono>{mentionText(cause)}</Text>;
    if (!earlier) return text;
    return (
      <button type="button" className="mention" onClick={() => onSelect(earlier.key)}>
        {text}
      </button>
    );
  };
  const details = [
    kind === "call" && id,
    effect,
    progressOf(step),
    retries && `after ${counted(retries, "stopped attempt")}`,
    at && moment(at),
  ];
  const known = args ?? Object.fromEntries(Object.entries(ids).map(([name, values]) => [name, values.join(", ")]));

  return (
    <section key={step.key} className="card panel" aria-label="Selected step">
      <header>
        <div className="row spread">
          <h2>
            <Text mono={kind === "call"}>{nameOf(step)}</Text>
          </h2>
          <Badge tone={status?.tone ?? "allow"}>{status?.words ?? "No findings"}</Badge>
        </div>
        <p className="quiet small">
          <Text>{details.filter(Boolean).join(" · ")}</Text>
        </p>
      </header>
      <Findings findings={findings} advice={advice} mention={mention} />
      {approval && <Answer approval={approval} />}
      <StepFacts step={step} mention={mention} />
      {findings.length === 0 && lineage.length > 0 && (
        <section>
          <h3>What the run held by then</h3>
          <Causes causes={lineage} mention={mention} />
        </section>
      )}
      {Object.keys(known).length > 0 && (
        <section>
          <h3>{args ? "Arguments" : "Declared ids"}</h3>
          <Value value={known} />
        </section>
      )}
      {given !== undefined && (
        <section>
          <h3>What the model read</h3>
          <Value value={given} />
        </section>
      )}
    </section>
  );
}
