import type { StepView } from "../../src/console/types.ts";
import { counted } from "../lib/format.ts";
import { link } from "../lib/route.ts";
import { TONE_ICONS, type Tone } from "../ui/badges.tsx";
import { Text } from "../ui/text.tsx";
import { strictestFirst } from "./paths.ts";
import { isAdvice, nameOf, particularsOf, statusOf, titleOf } from "./wording.ts";

function summaryOf(steps: readonly StepView[], step?: StepView): { tone: Tone; title: string; reason: string } {
  if (!step) return { tone: "allow", title: "Within the rules", reason: "No step has a finding." };
  const subject = `${nameOf(step)} ${particularsOf(step)}`.trim();
  const [finding] = strictestFirst(step.findings);
  const status = statusOf(step);
  if (!finding || !status) {
    return { tone: "neutral", title: `Outcome unknown: ${subject}`, reason: "It may have had its effect." };
  }
  const others = steps.filter(({ findings }) => findings.length > 0).length - 1;
  const reason = titleOf(finding.code) + (isAdvice(finding) ? " (probabilistic)." : ".");
  return {
    tone: status.tone,
    title: `${status.words}: ${subject}`,
    reason: others > 0 ? `${reason} There are findings at ${counted(others, "other step")}.` : reason,
  };
}

/** The whole chain in two lines. `step` is its most telling one. */
export function Alert({ steps, step }: { steps: readonly StepView[]; step?: StepView }) {
  const { tone, title, reason } = summaryOf(steps, step);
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
