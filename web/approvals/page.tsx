import { Inbox } from "lucide-react";
import { useEffect } from "react";
import type { Approval } from "../../src/guard/types.ts";
import { MOST_PARTICULARS, Particulars } from "../chain/particulars.tsx";
import { APPROVAL_STATUS, titleOf } from "../chain/wording.ts";
import { useCaller, useLive } from "../lib/api.ts";
import { link, type Params, replace } from "../lib/route.ts";
import { Badge } from "../ui/badges.tsx";
import { Segments } from "../ui/controls.tsx";
import { Empty, Loaded, PageHeader } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";
import { Request, subjectOf, TimeLeft } from "./request.tsx";
import { lackingGroups } from "./review-form.tsx";

const VIEWS = [
  ["", "Waiting"],
  ["all", "All"],
] as const;

interface ListedProps {
  approval: Approval;
  view: string;
  isCurrent: boolean;
  hasParticulars: boolean;
}

function Listed({ approval, view, isCurrent, hasParticulars }: ListedProps) {
  const lacking = lackingGroups(approval, useCaller().groups);
  const { id, task, status, findings } = approval;
  const { tone, words } = APPROVAL_STATUS[status];
  return (
    <li>
      <a className="choice" href={link("approvals", { view, id })} aria-current={isCurrent || undefined}>
        <span className="row spread">
          <span className="tool">
            <Text>{subjectOf(approval)}</Text>
          </span>
          {status === "pending" ? <TimeLeft approval={approval} /> : <Badge tone={tone}>{words}</Badge>}
        </span>
        {hasParticulars && (
          <strong className="clipped">
            <Particulars task={task} isStep={(step) => step.approval?.id === id} />
          </strong>
        )}
        <Text>{titleOf(findings[0]?.code ?? "")}</Text>
        <span className="quiet small">
          <Text>{lacking.length > 0 ? `${task} · for ${lacking.join(" and ")}` : task}</Text>
        </span>
      </a>
    </li>
  );
}

export function ApprovalsPage({ params }: { params: Params }) {
  const view = params.view === "all" ? "all" : "";
  const { id } = params;
  const read = useLive<Approval[]>(view ? "approvals?status=all" : "approvals");
  const { groups } = useCaller();
  const answerable = read.data?.find((approval) => lackingGroups(approval, groups).length === 0);
  const first = read.isValidating ? undefined : (answerable ?? read.data?.[0])?.id;
  // The open request is pinned in the link, so a new arrival never takes its place under the reviewer's hand.
  useEffect(() => {
    if (!id && first) replace("approvals", { view, id: first });
  }, [id, first, view]);

  function inbox(approvals: Approval[]) {
    if (approvals.length === 0 && !id) {
      return (
        <Empty icon={Inbox} title="Nothing is waiting">
          A call that needs a person shows here within seconds.
        </Empty>
      );
    }
    return (
      <div className="master">
        <ul className="picks" aria-label="Requests">
          {approvals.map((approval, index) => (
            <Listed
              key={approval.id}
              approval={approval}
              view={view}
              isCurrent={approval.id === id}
              hasParticulars={index < MOST_PARTICULARS}
            />
          ))}
          {approvals.length === 0 && <li className="quiet">Nothing is waiting.</li>}
        </ul>
        {id && <Request key={id} id={id} />}
      </div>
    );
  }

  return (
    <>
      <PageHeader title="Approvals" about="An approval lets one exact call run, once.">
        <Segments label="Show" options={VIEWS} value={view} onChange={(view) => replace("approvals", { view, id })} />
      </PageHeader>
      <Loaded read={read}>{inbox}</Loaded>
    </>
  );
}
