import { Clock } from "lucide-react";
import { useMemo, useRef } from "react";
import type { Approval } from "../../src/guard/types.ts";
import { Findings, type Mention } from "../chain/findings.tsx";
import { StepFacts } from "../chain/step-facts.tsx";
import { mentionText } from "../chain/step-panel.tsx";
import { useChain } from "../chain/use-chain.ts";
import { APPROVAL_STATUS, particularsOf } from "../chain/wording.ts";
import { useAction, useLive, useWhenChanged } from "../lib/api.ts";
import { timeLeft } from "../lib/format.ts";
import { reveal } from "../lib/reveal.ts";
import { link } from "../lib/route.ts";
import { Badge } from "../ui/badges.tsx";
import { Loaded, Notice, Problem } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";
import { Ago, useNow } from "../ui/time.tsx";
import { isLong, Value } from "../ui/values.tsx";
import { ReviewForm } from "./review-form.tsx";

const PAYLOAD_TITLES = { call: "The exact call", result: "The withheld result", checkpoint: "The step's output" };

const ENDINGS: Record<Exclude<Approval["status"], "pending">, string> = {
  approved: "It goes ahead once the agent sends it again.",
  used: "The agent has sent it again, and it went ahead.",
  rejected: "It stays stopped.",
  expired: "Time ran out, so it stays stopped. If the agent tries again, a new request opens.",
  cancelled: "The agent no longer waits for it.",
};

export function subjectOf({ kind, tool, step }: Approval): string {
  if (kind === "checkpoint") return `Checkpoint ${step}`;
  return kind === "result" ? `Result of ${tool}` : `${tool}`;
}

export function TimeLeft({ approval }: { approval: Approval }) {
  const left = Date.parse(approval.expiresAt) - useNow(1000);
  return (
    <span className="time-left small" data-tone={left < 300_000 ? "block" : "neutral"}>
      <Clock /> {timeLeft(left)}
    </span>
  );
}

function hasOddText(value: unknown): boolean {
  if (typeof value === "string") return reveal(value).some(({ kind }) => kind !== "plain");
  return typeof value === "object" && value !== null && Object.entries(value).flat().some(hasOddText);
}

function Payload({ approval: { kind, tool }, payload }: { approval: Approval; payload: unknown }) {
  const isOdd = useMemo(() => hasOddText([tool, payload]), [tool, payload]);
  if (payload === undefined) return null;
  return (
    <section className="stack close" aria-label={PAYLOAD_TITLES[kind]}>
      <h3>{PAYLOAD_TITLES[kind]}</h3>
      {isOdd && <Notice tone="warn">It holds invisible or look-alike characters, marked with their codes.</Notice>}
      <Value value={payload} />
    </section>
  );
}

function Details({ approval }: { approval: Approval }) {
  const { id, task, agent, status, findings, requestedAt, by, note } = approval;
  const step = useChain(task).data?.steps.find((step) => step.approval?.id === id);
  const action = useAction();
  const { tone, words } = APPROVAL_STATUS[status];
  const outcome = useRef<HTMLHeadingElement>(null);
  // The button that had the focus is gone with its form.
  useWhenChanged(status, () => document.activeElement === document.body && outcome.current?.focus());
  const payload = approval.kind === "call" ? approval.args : approval.output;
  // Whoever writes the payload must not be able to push the reasons out of view.
  const isPayloadLong = useMemo(() => isLong(payload), [payload]);
  const isTooLate = action.error?.status === 409;
  const mention: Mention = (cause) => (
    <a href={link("tasks", { task, step: cause.step })}>
      <Text mono>{mentionText(cause)}</Text>
    </a>
  );

  return (
    <article className="request" aria-label="Request">
      <div className="card panel">
        <header>
          <div className="row spread">
            <h2 className="large">
              <Text mono>{subjectOf(approval)}</Text> {step && <Text>{particularsOf(step)}</Text>}
            </h2>
            {status === "pending" ? <TimeLeft approval={approval} /> : <Badge tone={tone}>{words}</Badge>}
          </div>
          <p className="quiet">
            Asked <Ago at={requestedAt} /> {agent && <Text>{`by ${agent}`}</Text>} in{" "}
            <a href={link("tasks", { task, step: step?.key })}>
              the chain of <Text>{task}</Text>
            </a>
            {isPayloadLong && `. ${PAYLOAD_TITLES[approval.kind]} is long, and follows the findings.`}
          </p>
        </header>
        {!isPayloadLong && <Payload approval={approval} payload={payload} />}
        <Findings findings={findings} mention={mention} />
        {step && <StepFacts step={step} mention={mention} />}
        {isPayloadLong && <Payload approval={approval} payload={payload} />}
      </div>
      <footer className="card stack close">
        <h2 ref={outcome} tabIndex={-1}>
          {status === "pending" ? "Your answer" : "Outcome"}
        </h2>
        {isTooLate ? (
          <Notice tone="warn" isAlert>
            Your answer came too late, and was not recorded.
          </Notice>
        ) : (
          <Problem error={action.error} />
        )}
        {status === "pending" ? (
          <ReviewForm approval={approval} action={action} />
        ) : (
          <Notice tone={tone}>
            <strong>
              <Text>{by && status !== "expired" ? `${words} by ${by}.` : `${words}.`}</Text>
            </strong>{" "}
            {ENDINGS[status]}
            {note && (
              <blockquote>
                <Text>{note}</Text>
              </blockquote>
            )}
          </Notice>
        )}
      </footer>
    </article>
  );
}

export function Request({ id }: { id: string }) {
  const read = useLive<Approval>(`approvals/${encodeURIComponent(id)}`);
  return <Loaded read={read}>{(approval) => <Details approval={approval} />}</Loaded>;
}
