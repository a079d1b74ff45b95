import { CircleCheck } from "lucide-react";
import { useState } from "react";
import type { Reconciliation, UnobservedCall } from "../../src/guard/types.ts";
import { MOST_PARTICULARS, Particulars } from "../chain/particulars.tsx";
import { post, useAction, useLive } from "../lib/api.ts";
import { link } from "../lib/route.ts";
import { Confirm } from "../ui/confirm.tsx";
import { Table } from "../ui/paged.tsx";
import { Empty, Loaded, PageHeader, Problem } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";

const ANSWERS = {
  succeeded: { verb: "It happened", effect: "It goes on counting toward limits." },
  failed: { verb: "It did not happen", effect: "Its share of each limit is freed, and the agent may try again." },
};

const particulars = ({ task, id }: Pick<UnobservedCall, "task" | "id">) => (
  <Particulars task={task} isStep={(step) => step.id === id && step.state !== "denied"} />
);

export function OutcomesPage() {
  const read = useLive<UnobservedCall[]>("outcomes");
  const action = useAction();
  const [asked, ask] = useState<Reconciliation>();

  const row = ({ task, id, tool, reason, authorizedAt }: UnobservedCall, index: number) => (
    <tr key={JSON.stringify([task, id])}>
      <td className="lead">
        <Text mono>{tool}</Text> {index < MOST_PARTICULARS && particulars({ task, id })}
      </td>
      <td>
        <a href={link("tasks", { task, step: id })}>
          <Text>{`${task}, ${id}`}</Text>
        </a>
      </td>
      <td className="wide">{reason === "lost" ? "Its confirmation was lost" : "Its result is overdue"}</td>
      <td className="quiet tight">
        <Ago at={authorizedAt} />
      </td>
      <td className="tight">
        <div className="row">
          {(["succeeded", "failed"] as const).map((state) => (
            <button key={state} type="button" className="button" onClick={() => ask({ task, id, state })}>
              {ANSWERS[state].verb}
            </button>
          ))}
        </div>
      </td>
    </tr>
  );

  return (
    <>
      <PageHeader
        title="Unobserved outcomes"
        about="These calls may have had their effect. Check with the provider, then say what happened."
      />
      <Problem error={action.error} />
      <Loaded read={read}>
        {(calls) =>
          calls.length > 0 ? (
            <Table columns={["Call", "Task", "Why", "Allowed", "Reconcile"]}>{calls.map(row)}</Table>
          ) : (
            <Empty icon={CircleCheck} title="Every outcome is known">
              A call shows here when its confirmation is lost or overdue.
            </Empty>
          )
        }
      </Loaded>
      {asked && (
        <Confirm
          title="Record this outcome?"
          verb={ANSWERS[asked.state].verb}
          onConfirm={() => action.run(() => post("outcomes", asked))}
          onClose={() => ask(undefined)}
        >
          <strong className="clipped">{particulars(asked)}</strong>
          This settles call <Text mono>{asked.id}</Text> of <Text mono>{asked.task}</Text> for good.{" "}
          {ANSWERS[asked.state].effect}
        </Confirm>
      )}
    </>
  );
}
