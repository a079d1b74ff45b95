import { ListTree } from "lucide-react";
import type { TaskSummary } from "../../src/guard/types.ts";
import { statusOf, titleOf } from "../chain/wording.ts";
import { useOverview } from "../lib/api.ts";
import { counted } from "../lib/format.ts";
import { link, type Params, replace } from "../lib/route.ts";
import { Badge } from "../ui/badges.tsx";
import { SearchBox, Select } from "../ui/controls.tsx";
import { DECISION_FILTER, Paged } from "../ui/paged.tsx";
import { Empty, PageHeader } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";

export const EMPTY_LEDGER = (
  <Empty icon={ListTree} title="The ledger is empty">
    Tasks appear here as soon as an agent works under the guard. Until then, see how it judges a chain in the{" "}
    <a href={link("lab")}>lab</a>.
  </Empty>
);

/** A summary does not say which code is the strictest, so these give way to any other. */
const OFTEN_WARNINGS = ["LINEAGE_TO_EXTERNAL_SINK", "UNKNOWN_TOOL", "CHAIN_INCOMPLETE"];

function TaskRow({ summary }: { summary: TaskSummary }) {
  const { task, agent, worst, codes, calls, stopped, startedAt } = summary;
  const isImported = useOverview().data?.isImported;
  const status = statusOf({ decision: worst, unenforced: isImported || stopped === 0 });
  const lead = codes.find((code) => !OFTEN_WARNINGS.includes(code)) ?? codes[0];
  return (
    <tr className="linked">
      <td className="lead">
        <a href={link("tasks", { task })}>
          <Text>{task}</Text>
        </a>
      </td>
      <td>{status ? <Badge tone={status.tone}>{status.words}</Badge> : <span className="quiet">No findings</span>}</td>
      <td className="wide">
        {lead && <Text>{titleOf(lead)}</Text>}
        {codes.length > 1 && <span className="quiet"> +{codes.length - 1}</span>}
      </td>
      <td className="quiet">{agent && <Text>{agent}</Text>}</td>
      <td className="quiet tight">{counted(calls, "call")}</td>
      <td className="quiet tight">
        <Ago at={startedAt} />
      </td>
    </tr>
  );
}

export function TasksPage({ params: { text = "", decision = "" } }: { params: Params }) {
  const filters = { text, decision };
  return (
    <>
      <PageHeader title="Tasks" about="Each task is one chain of tool calls. Newest first.">
        <SearchBox
          label="Search task, agent or code"
          value={text}
          onChange={(text) => replace("tasks", { decision, text })}
        />
        <Select
          label="Strictest decision"
          options={DECISION_FILTER}
          value={decision}
          onChange={(decision) => replace("tasks", { text, decision })}
        />
      </PageHeader>
      <Paged<TaskSummary>
        path="console/tasks"
        filters={filters}
        columns={["Task", "Strictest decision", "Findings", "Agent", "Length", "Started"]}
        empty={EMPTY_LEDGER}
      >
        {(summary) => <TaskRow key={summary.cursor} summary={summary} />}
      </Paged>
    </>
  );
}
