import { Dices } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import type { Advice } from "../../src/advisor/types.ts";
import type { Cause, Finding, Shown } from "../../src/engine/types.ts";
import { Badge, Codes, isLabel, LabelChip, TONE_ICONS } from "../ui/badges.tsx";
import { Text } from "../ui/text.tsx";
import { strictestFirst } from "./paths.ts";
import { isAdvice, titleOf } from "./wording.ts";

/** Makes the mention of an earlier step, as a way to it where there is one. */
export type Mention = (cause: Pick<Cause, "step"> & Partial<Cause>) => ReactNode;

const PARTS = {
  author: "holds text that the recipient could have written",
  counted: "counts toward the total",
  "in flight": "has no known outcome",
  missing: "is not on record",
};

const shown = (value: Shown): string => (Array.isArray(value) ? value.join(", ") : String(value));

export function Causes({ causes, mention }: { causes: Cause[]; mention: Mention }) {
  // The engine names the first and the last call of a total.
  const groups = Map.groupBy(causes, ({ fact, tool, step }) => `${fact} ${fact === "counted" ? tool : step}`);
  return (
    <ul className="causes">
      {Array.from(groups, ([key, [first, last]]) => {
        const { fact } = first as Cause;
        const { evidence } = last?.evidence === "inferred" ? last : (first as Cause);
        const isRange = fact === "counted" && last;
        return (
          <li key={key}>
            {mention(first as Cause)} {isRange && <>to {mention(last)} count toward the total</>}
            {!isRange && !isLabel(fact) && PARTS[fact]}
            {isLabel(fact) && (
              <>
                {evidence === "observed" ? "brought" : "may bring"}{" "}
                <LabelChip label={fact} inferred={evidence === "inferred"} />
              </>
            )}{" "}
            <span className="quiet small">({evidence})</span>
          </li>
        );
      })}
    </ul>
  );
}

/** The engine's messages quote names in backticks. */
const Sentence = ({ text }: { text: string }) =>
  text
    .split(/`(\w+)`/)
    .map((part, index) => <Fragment key={index}>{part && <Text mono={index % 2 === 1}>{part}</Text>}</Fragment>);

function FindingDetails({ finding, isOpen, mention }: { finding: Finding; isOpen: boolean; mention: Mention }) {
  const { code, codes = [code], decision, rule, ruleSet, message, remedy, causes, values = {} } = finding;
  const Icon = TONE_ICONS[decision];
  const evaluated = Object.entries(values);
  return (
    <details className="finding" open={isOpen}>
      <summary data-tone={decision}>
        <Icon aria-hidden={false} role="img" aria-label={decision.replace("_", " ")} />
        <Text>{titleOf(code)}</Text>
      </summary>
      <p>
        <Sentence text={message} />
      </p>
      <dl className="facts">
        {causes.length > 0 && (
          <>
            <dt>Because</dt>
            <dd>
              <Causes causes={causes} mention={mention} />
            </dd>
          </>
        )}
        <dt>Code</dt>
        <dd>
          <Codes codes={[...codes]} most={codes.length} />
        </dd>
        {rule !== code && (
          <>
            <dt>Rule</dt>
            <dd>
              <Text mono>{ruleSet ? `${rule} in ${ruleSet}` : rule}</Text>
            </dd>
          </>
        )}
        {evaluated.length > 0 && (
          <>
            <dt>Evaluated</dt>
            <dd className="evaluated">
              {evaluated.map(([name, value]) => (
                <span key={name}>
                  <span className="quiet">
                    <Text>{name}</Text>
                  </span>{" "}
                  <Text mono>{shown(value)}</Text>
                </span>
              ))}
            </dd>
          </>
        )}
        <dt>To go on</dt>
        <dd>
          <Sentence text={remedy} />
        </dd>
      </dl>
    </details>
  );
}

function Opinion({ finding, advice, mention }: { finding?: Finding; advice?: Advice; mention: Mention }) {
  const { model = advice?.model, promptVersion = advice?.promptVersion, reasons, steps } = finding?.values ?? {};
  return (
    <section className="opinion" aria-label="Second opinion">
      <h3 className="row spread">
        A model's second opinion
        <Badge tone="neutral" icon={Dices}>
          Probabilistic
        </Badge>
      </h3>
      <p>
        <Text>{finding?.message ?? "A model, which may be wrong, saw no cause for concern."}</Text>
      </p>
      {Array.isArray(reasons) && <Codes codes={reasons.map(String)} most={reasons.length} />}
      {Array.isArray(steps) && steps.length > 0 && (
        <p className="row">
          It points to{" "}
          {steps.map((step) => (
            <Fragment key={step}>{mention({ step: String(step) })}</Fragment>
          ))}
        </p>
      )}
      <p className="quiet small">
        <Text>{`${model}, prompt ${promptVersion}`}</Text>. It can make a decision stricter, never looser.
      </p>
    </section>
  );
}

/** The rules' findings, with the strictest open, and apart from them what a model made of the step. */
export function Findings({ findings, advice, mention }: { findings: Finding[]; advice?: Advice; mention: Mention }) {
  const ruled = strictestFirst(findings.filter((finding) => !isAdvice(finding)));
  const guessed = findings.find(isAdvice);
  return (
    <>
      {ruled.map((finding) => (
        <FindingDetails
          key={finding.key}
          finding={finding}
          isOpen={finding.decision === ruled[0]?.decision}
          mention={mention}
        />
      ))}
      {(guessed || advice) && <Opinion finding={guessed} advice={advice} mention={mention} />}
    </>
  );
}
