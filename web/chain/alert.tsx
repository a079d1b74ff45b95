import type { ChainView, StepView } from "../../src/console/types.ts";
import { counted } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { TONE_ICONS, type Tone } from "../ui/badges.tsx";
import { Text } from "../ui/text.tsx";
import { rankOf, strictestFirst } from "./paths.ts";
import { isAdvice, nameOf, particularsOf, statusOf, titleOf } from "./wording.ts";

interface Props {
  steps: readonly StepView[];
  /** The most telling one. */
  step?: StepView;
  /** The whole task, where `steps` are only its newest. */
  cutFrom?: ChainView["summary"];
}

interface Verdict {
  tone: Tone;
  title: string;
  reason: string;
}

/** The strictest finding may be too old to be among the steps. */
function unseenVerdict({ steps, step, cutFrom }: Props): Verdict | undefined {
  if (!cutFrom || step?.approval?.status === "pending") return undefined;
  const { worst, codes } = cutFrom;
  if (steps.some((one) => rankOf(one) >= rankOf({ decision: worst }))) return undefined;
  const reason = codes.map((code) => `${titleOf(code)}.`).join(" ");
  return { tone: worst, title: "Findings before the steps shown", reason };
}

function verdictOf({ steps, step }: Props): Verdict {
  if (!step) return { tone: "allow", title: "Within the rules", reason: "No step has a finding." };
  const subject = `${step.withheld ? "the result of " : ""}${nameOf(step)} ${particularsOf(step)}`.trim();
  const [finding] = strictestFirst(step.findings);
  const status = statusOf(step);
  if (!finding || !status) {
    return { tone: "neutral", title: `Outcome unknown: ${subject}`, reason: "It may have had its effect." };
  }
  const others = steps.filter(({ findings }) => findings.length > 0).length - 1;
  const sentences = [
    titleOf(finding.code) + (isAdvice(finding) ? " (probabilistic)." : "."),
    step.state === "succeeded" && "The call ran.",
    others > 0 && `There are findings at ${counted(others, "other step")}.`,
  ];
  return { tone: status.tone, title: `${status.words}: ${subject}`, reason: sentences.filter(Boolean).join(" ") };
}

/** The whole chain in two lines. */
export function Alert(props: Props) {
  const { step } = props;
  const { tone, title, reason } = unseenVerdict(props) ?? verdictOf(props);
  const Icon = TONE_ICONS[tone];
  return (
    <div className="alert" data-tone={tone} role="status" aria-label="Verdict">
      <Icon />
      <p>
        <strong>
          <Text>{title}</Text>
        </strong>
        <Text>{reason}</Text>
      </p>
      {step?.approval?.status === "pending" && (
        <a className="button primary" href={link("approvals", { id: step.approval.id })}>
          Review the request
        </a>
      )}
    </div>
  );
}
