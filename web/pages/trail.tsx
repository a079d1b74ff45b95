import type { TrailLine } from "../../src/console/types.ts";
import { moment } from "../lib/format.ts";
import { link, type Params, replace } from "../lib/route.ts";
import { Badge, Codes } from "../ui/badges.tsx";
import { SearchBox, Select } from "../ui/controls.tsx";
import { DECISION_FILTER, Paged } from "../ui/paged.tsx";
import { PageHeader } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";
import { EMPTY_LEDGER } from "./tasks.tsx";

const KINDS = [
  ["", "Any record"],
  ["call", "Calls"],
  ["result", "Results"],
  ["approval", "Approvals"],
  ["suspension", "Suspensions"],
  ["other", "Other"],
] as const;

function TrailRow({ line: { seq, at, task, step, text, decision, codes } }: { line: TrailLine }) {
  return (
    <tr>
      <td className="quiet tight">{seq}</td>
      <td className="quiet tight">{moment(at)}</td>
      <td className="name">
        {task && (
          <a href={link("tasks", { task, step })}>
            <Text>{task}</Text>
          </a>
        )}
      </td>
      <td className="wide">
        <Text>{text}</Text> {codes.length > 0 && <Codes codes={codes} />}
      </td>
      <td>{decision && (decision === "allow" ? <span className="quiet">Allow</span> : <Badge tone={decision} />)}</td>
    </tr>
  );
}

export function TrailPage({ params: { text = "", decision = "", kind = "" } }: { params: Params }) {
  const filters = { text, decision, kind };
  const filter = (name: keyof typeof filters) => ({
    value: filters[name],
    onChange: (value: string) => replace("trail", { ...filters, [name]: value }),
  });
  return (
    <>
      <PageHeader title="Audit trail" about="Every record in the ledger. It holds facts, never payloads.">
        <SearchBox label="Search tool, address or person" {...filter("text")} />
        <Select label="Kind of record" options={KINDS} {...filter("kind")} />
        <Select label="Decision" options={DECISION_FILTER} {...filter("decision")} />
      </PageHeader>
      <Paged<TrailLine>
        path="console/trail"
        filters={filters}
        columns={["No.", "Time", "Task", "What happened", "Decision"]}
        empty={EMPTY_LEDGER}
      >
        {(line) => <TrailRow key={line.seq} line={line} />}
      </Paged>
    </>
  );
}
