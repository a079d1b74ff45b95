import { Check, X } from "lucide-react";
import { useState } from "react";
import type { Approval, Review } from "../../src/guard/types.ts";
import { titleOf } from "../chain/wording.ts";
import { type Action, post, useCaller } from "../lib/api.ts";
import { amount } from "../lib/format.ts";
import { Codes } from "../ui/badges.tsx";
import { Notice } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";

const AMOUNT = /^\d+(\.\d+)?$/;

export const lackingGroups = ({ approvers }: Approval, groups: readonly string[]): string[] =>
  approvers.filter((group) => !groups.includes(group));

export function ReviewForm({ approval, action }: { approval: Approval; action: Action }) {
  const { id, kind, findings } = approval;
  const { groups } = useCaller();
  const [note, setNote] = useState("");
  const [more, setMore] = useState<Pick<Review, "clearDestination" | "clearSite" | "further">>({});
  const lacking = lackingGroups(approval, groups);
  if (lacking.length > 0) {
    return (
      <Notice tone="neutral">
        Only a member of <Text mono>{lacking.join(" and ")}</Text> can answer this.
      </Notice>
    );
  }

  const codes = [...new Set(findings.map(({ code }) => code))];
  const limits = new Map(findings.flatMap(({ rule, needs }) => (needs === undefined ? [] : [[rule, needs]])));
  const sites = [...new Set(findings.flatMap(({ site }) => site ?? []))];
  const isMistyped = more.further !== undefined && !AMOUNT.test(String(more.further.amount));
  const offer = (name: "clearDestination" | "clearSite", words: string) => (
    <label className="check">
      <input
        type="checkbox"
        checked={more[name] ?? false}
        onChange={({ target }) => setMore({ ...more, [name]: target.checked })}
      />
      <Text>{words}</Text>
    </label>
  );
  const answer = (review: Omit<Review, "by">) =>
    action.run(() => post(`approvals/${encodeURIComponent(id)}`, { ...review, note: note.trim() || undefined }));

  return (
    <>
      <h3>Approving lifts, for this {kind} and once</h3>
      <ul className="list">
        {codes.map((code) => (
          <li key={code}>
            <p>
              <Text>{titleOf(code)}</Text>
            </p>
            <Codes codes={[code]} />
          </li>
        ))}
      </ul>
      {findings.some(({ standing }) => standing) && <p>A finding about the task's input then stays lifted.</p>}
      {findings.some(({ destination }) => destination) &&
        offer("clearDestination", "Also clear the destination for the rest of this task")}
      {sites.length > 0 &&
        offer("clearSite", `Also clear every page of ${sites.join(", ")} for this task, whoever wrote it`)}
      {Array.from(limits, ([rule, needs]) => (
        <label key={rule} className="field">
          Further amount (optional)
          <input
            inputMode="decimal"
            value={more.further?.rule === rule ? more.further.amount : ""}
            onChange={({ target }) =>
              setMore({ ...more, further: target.value.trim() ? { rule, amount: target.value.trim() } : undefined })
            }
          />
          <span className="quiet small">
            How far this task may go past <Text>{rule}</Text>. This call takes {amount(needs)} of it.
          </span>
        </label>
      ))}
      {isMistyped && (
        <Notice tone="warn" isAlert>
          Write the amount in digits alone, such as 1000 or 49.99.
        </Notice>
      )}
      <label className="field">
        Note (optional)
        <textarea rows={2} maxLength={4000} value={note} onChange={({ target }) => setNote(target.value)} />
      </label>
      <div className="choices">
        <button
          type="button"
          className="button primary"
          disabled={action.isBusy || isMistyped}
          onClick={() => answer({ decision: "approve", ...more })}
        >
          <Check /> Approve
        </button>
        <button
          type="button"
          className="button"
          disabled={action.isBusy}
          onClick={() => answer({ decision: "reject" })}
        >
          <X /> Reject
        </button>
      </div>
    </>
  );
}
