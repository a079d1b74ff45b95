import { Power } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import type { Suspended, SuspensionOrder, TaskSummary } from "../../src/guard/types.ts";
import { post, useAction, useCaller, useLive } from "../lib/api.ts";
import { link, type Params } from "../lib/route.ts";
import { Confirm } from "../ui/confirm.tsx";
import { Segments } from "../ui/controls.tsx";
import { Table } from "../ui/paged.tsx";
import { Loaded, Notice, PageHeader, Problem } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";

type Order = Omit<SuspensionOrder, "by">;

const TARGETS = [
  ["agent", "An agent"],
  ["task", "A task"],
  ["tenant", "Everything"],
] as const;

const Subject = ({ target, name }: Order) =>
  target === "tenant" ? (
    "all agents"
  ) : (
    <>
      {target} <Text mono>{name}</Text>
    </>
  );

interface FormProps {
  params: Params;
  /** `isUnknown`: no recent task bears the name, so it may be mistyped. */
  onOrder(order: Order, isUnknown: boolean): void;
}

function OrderForm({ params, onOrder }: FormProps) {
  const [target, setTarget] = useState<Order["target"]>(params.target === "task" ? "task" : "agent");
  const recent = useSWR<TaskSummary[]>("tasks?limit=200").data ?? [];
  const known = new Set(target === "tenant" ? [] : recent.flatMap((summary) => summary[target] ?? []));
  return (
    <form
      className="card stack narrow"
      onSubmit={(event) => {
        event.preventDefault();
        const fields = Object.fromEntries(new FormData(event.currentTarget)) as Params;
        // A name is taken as it is: an id may end in a space.
        const { name, reason } = fields;
        onOrder({ target, name, reason: reason || undefined }, name !== undefined && !known.has(name));
      }}
    >
      <h2>Suspend</h2>
      <Segments label="What to suspend" options={TARGETS} value={target} onChange={(chosen) => setTarget(chosen)} />
      {target !== "tenant" && (
        <label className="field">
          {target === "task" ? "Task id" : "Agent's name"}
          <input name="name" required defaultValue={params.name} autoComplete="off" spellCheck={false} list="known" />
        </label>
      )}
      <datalist id="known">
        {Array.from(known, (name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <label className="field">
        Reason (optional)
        <input name="reason" maxLength={4000} autoComplete="off" />
      </label>
      <div className="row">
        <button type="submit" className="button danger">
          <Power /> Suspend…
        </button>
      </div>
    </form>
  );
}

export function KillSwitchPage({ params }: { params: Params }) {
  const read = useLive<Suspended[]>("suspensions");
  const isAdmin = useCaller().role === "admin";
  const action = useAction();
  const [asked, ask] = useState<{ order: Order; isLift?: boolean; isUnknown?: boolean }>();

  const row = ({ target, name, by, reason, since, incident }: Suspended) => (
    <tr key={`${target} ${name}`}>
      <td className="lead">
        <Subject target={target} name={name} />
      </td>
      <td className="wide">
        <Text>{reason}</Text>{" "}
        {incident && <a href={link("tasks", { task: incident.task, step: incident.step })}>See the chain</a>}
      </td>
      <td className="quiet">
        <Text>{by}</Text>
      </td>
      <td className="quiet tight">
        <Ago at={since} />
      </td>
      <td className="tight">
        <button
          type="button"
          className="button"
          disabled={!isAdmin}
          onClick={() => ask({ order: { target, name }, isLift: true })}
        >
          Resume…
        </button>
      </td>
    </tr>
  );

  return (
    <>
      <PageHeader title="Kill switch" about="A suspension stops every call from the next one, in every process." />
      <Problem error={action.error} />
      <Loaded read={read}>
        {(suspended) =>
          suspended.length > 0 ? (
            <Table columns={["Suspended", "Reason", "By", "Since", "Action"]}>{suspended.map(row)}</Table>
          ) : (
            <Notice tone="allow">Nothing is suspended.</Notice>
          )
        }
      </Loaded>
      {isAdmin ? (
        <OrderForm params={params} onOrder={(order, isUnknown) => ask({ order, isUnknown })} />
      ) : (
        <Notice tone="neutral">Only an admin can suspend or resume.</Notice>
      )}
      {asked && (
        <Confirm
          title={asked.isLift ? "Resume the work?" : "Stop the work?"}
          verb={asked.isLift ? "Resume" : "Suspend"}
          isDangerous={!asked.isLift}
          onConfirm={() => action.run(() => post(asked.isLift ? "suspensions/lift" : "suspensions", asked.order))}
          onClose={() => ask(undefined)}
        >
          The calls of <Subject {...asked.order} />{" "}
          {asked.isLift ? "will be judged by the policy again." : "will be blocked until an admin resumes them."}
          {asked.isUnknown && <strong> No recent task has this name, so check its spelling.</strong>}
        </Confirm>
      )}
    </>
  );
}
