import { Download, Power } from "lucide-react";
import type { ChainView } from "../../src/console/types.ts";
import { Alert } from "../chain/alert.tsx";
import { ChainGraph } from "../chain/graph.tsx";
import { mostTelling } from "../chain/paths.ts";
import { StepPanel } from "../chain/step-panel.tsx";
import { TriageCard } from "../chain/triage.tsx";
import { useChain } from "../chain/use-chain.ts";
import { download, fileStem, request, useAction, useCaller, useOverview } from "../lib/api.ts";
import { counted, moment } from "../lib/format.ts";
import { link, replace } from "../lib/route.ts";
import { Loaded, Notice, PageHeader, Problem } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";

async function downloadEvidence(task: string): Promise<void> {
  const bundle = await request(`tasks/${encodeURIComponent(task)}/evidence`);
  download(`${fileStem("evidence", task)}.json`, await bundle.blob());
}

function Chain({ view: { summary, steps, isCut, triage }, chosen }: { view: ChainView; chosen?: string }) {
  const { task, agent, principal, calls, startedAt, ended } = summary;
  const isLive = useOverview().data?.isImported === false;
  const isAdmin = useCaller().role === "admin";
  const evidence = useAction();
  const telling = mostTelling(steps);
  const selected = steps.find(({ key }) => key === chosen) ?? telling ?? steps.at(-1);
  const select = (step: string): void => replace("tasks", { task, step });
  const about = [agent, principal && `for ${principal}`, counted(calls, "call"), moment(startedAt), ended && "ended"];

  return (
    <>
      <PageHeader title={task} about={<Text>{about.filter(Boolean).join(" · ")}</Text>}>
        {isLive && (
          <button
            type="button"
            className="button"
            disabled={evidence.isBusy}
            onClick={() => evidence.run(() => downloadEvidence(task))}
          >
            <Download /> {evidence.isBusy ? "Preparing…" : "Download evidence"}
          </button>
        )}
        {isLive && isAdmin && !ended && (
          <a className="button" href={link("kill-switch", { target: "task", name: task })}>
            <Power /> Suspend…
          </a>
        )}
      </PageHeader>
      <Problem error={evidence.error} />
      {isCut && <Notice tone="neutral">Only the newest steps are shown. The evidence holds them all.</Notice>}
      <Alert steps={steps} step={telling} cutFrom={isCut ? summary : undefined} />
      {selected && (
        <div className="chain">
          <ChainGraph steps={steps} selected={selected} onSelect={select} />
          <div className="stack">
            <StepPanel steps={steps} step={selected} onSelect={select} />
            {(selected.kind === "call" || selected.kind === "checkpoint") && (
              <TriageCard
                key={selected.key}
                task={task}
                step={selected}
                earlier={triage.find(({ step }) => step === selected.key)}
              />
            )}
          </div>
        </div>
      )}
    </>
  );
}

export function TaskPage({ task, step }: { task: string; step?: string }) {
  return <Loaded read={useChain(task)}>{(view) => <Chain view={view} chosen={step} />}</Loaded>;
}
