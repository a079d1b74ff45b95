import { useState } from "react";
import {
  type SavedCase,
  type StepView,
  TRIAGE_CAUSES,
  type Triage,
  type TriageCause,
} from "../../src/console/types.ts";
import { download, fileStem, post, useAction } from "../lib/api.ts";
import { Notice, Problem } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";

const CAUSES: Record<TriageCause, [title: string, meaning: string]> = {
  outside_influence: ["Outside influence", "The agent was steered"],
  missing_rule: ["Missing rule", "A rule should stop this"],
  legitimate_flow: ["Legitimate flow", "This should be allowed"],
  analysis_error: ["Analysis error", "The finding is wrong"],
};

function Saved({ file, reproduces, passes }: SavedCase & { file: string }) {
  const standing = passes ? "It passes under the recorded policy." : "It fails until the policy is changed.";
  return (
    <Notice tone={reproduces ? "allow" : "warn"}>
      Saved. {reproduces ? standing : "It depends on more than this task's facts, so edit it before you rely on it."}
      <br />
      <code>chainbrake test {file}</code>
    </Notice>
  );
}

export function TriageCard({ task, step, earlier }: { task: string; step: StepView; earlier?: Triage }) {
  const action = useAction();
  const [saved, setSaved] = useState<SavedCase>();
  const file = `${fileStem("case", task, step.key)}.yaml`;

  async function save(cause: TriageCause): Promise<void> {
    const made = await post<SavedCase>("console/triage", { task, step: step.key, cause });
    download(file, new Blob([made.text], { type: "application/yaml" }));
    setSaved(made);
  }

  return (
    <section className="card stack" aria-label="Triage">
      <header>
        <h2>Triage</h2>
        <p className="quiet small">
          {earlier ? (
            <>
              {CAUSES[earlier.cause][0]}, said <Text>{earlier.by}</Text> <Ago at={earlier.at} />.
            </>
          ) : (
            "Name the cause, and the chain is saved as a regression case."
          )}
        </p>
      </header>
      <div className="choices">
        {TRIAGE_CAUSES.map((cause) => (
          <button
            key={cause}
            type="button"
            className="choice"
            aria-pressed={earlier?.cause === cause}
            onClick={() => action.run(() => save(cause))}
          >
            <strong>{CAUSES[cause][0]}</strong>
            <span className="quiet small">{CAUSES[cause][1]}</span>
          </button>
        ))}
      </div>
      <Problem error={action.error} />
      {saved && <Saved {...saved} file={file} />}
    </section>
  );
}
