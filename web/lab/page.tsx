import { RotateCcw } from "lucide-react";
import { useMemo, useState } from "react";
import type { StepView } from "../../src/console/types.ts";
import type { ChainEvent } from "../../src/events/types.ts";
import type { Policy } from "../../src/policy/types.ts";
import { LAB_SCENARIOS, type Scenario } from "../../src/scenarios/index.ts";
import { Alert } from "../chain/alert.tsx";
import { ChainGraph } from "../chain/graph.tsx";
import { mostTelling } from "../chain/paths.ts";
import { StepPanel } from "../chain/step-panel.tsx";
import { type Params, replace } from "../lib/route.ts";
import { Select } from "../ui/controls.tsx";
import { Notice, PageHeader } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";
import { compile, simulate } from "./simulate.ts";
import { CallTools, Tool, Transport } from "./tools.tsx";

/** While the text has a fault, the last good policy stays in force. */
function usePolicy(initial: string) {
  const [state, setState] = useState(() => ({ text: initial, policy: compile(initial) as Policy, fault: "" }));
  function edit(text: string): void {
    const policy = compile(text);
    setState(policy instanceof Error ? { ...state, text, fault: policy.message } : { text, policy, fault: "" });
  }
  return { ...state, edit };
}

function givenAt(script: ChainEvent[], { kind, id, state }: StepView): unknown {
  if (kind === "prompt") return script.find((event) => event.type === "task")?.prompt;
  return state === "succeeded"
    ? script.filter((event) => event.type === "call").find((call) => call.id === id)?.output
    : undefined;
}

function Bench({ scenario }: { scenario: Scenario }) {
  const { text, policy, fault, edit } = usePolicy(scenario.policy);
  const [script, setScript] = useState(scenario.events);
  const [limit, setLimit] = useState(Infinity);
  const [enforces, setEnforces] = useState(true);
  const [chosen, choose] = useState<string>();
  const played = Math.min(limit, script.length);
  const steps = useMemo(() => simulate(policy, script.slice(0, played), enforces), [policy, script, played, enforces]);
  const telling = mostTelling(steps);
  const selected =
    steps.find(({ key }) => key === chosen) ?? (limit === Infinity ? telling : undefined) ?? steps.at(-1);

  function play(count: number): void {
    setLimit(count);
    choose(undefined);
  }

  function reset(): void {
    setScript(scenario.events);
    edit(scenario.policy);
    play(Infinity);
  }

  return (
    <>
      <section className="card panel" aria-label="Scenario">
        <header>
          <h2>{scenario.title}</h2>
          <p className="quiet">{scenario.story}</p>
        </header>
        <div className="row spread">
          <Transport played={played} length={script.length} onPlay={play} />
          <CallTools
            script={script}
            id={selected?.id}
            onEdit={(edited) => {
              setScript(edited);
              setLimit(Infinity);
              choose(selected?.key);
            }}
          />
          <div className="row">
            <label className="check">
              <input type="checkbox" checked={enforces} onChange={({ target }) => setEnforces(target.checked)} />
              Enforce
            </label>
            <Tool icon={RotateCcw} label="Reset" onClick={reset} />
          </div>
        </div>
      </section>
      <Alert steps={steps} step={telling} />
      {selected && (
        <div className="chain">
          <div className="stack">
            <ChainGraph steps={steps} selected={selected} onSelect={choose} />
            <section className="card stack close">
              <h2>
                <label htmlFor="policy">Policy</label>
              </h2>
              <textarea
                id="policy"
                className="mono"
                rows={text.split("\n").length}
                wrap="off"
                spellCheck={false}
                autoCapitalize="off"
                aria-invalid={fault !== ""}
                value={text}
                onChange={({ target }) => edit(target.value)}
              />
              {fault && (
                <Notice tone="block">
                  <p className="verbatim">
                    <Text>{fault}</Text>
                  </p>
                  The last good policy stays in force.
                </Notice>
              )}
            </section>
          </div>
          <StepPanel steps={steps} step={selected} onSelect={choose} given={givenAt(script, selected)} />
        </div>
      )}
    </>
  );
}

export default function LabPage({ params }: { params: Params }) {
  const scenario = LAB_SCENARIOS.find(({ id }) => id === params.scenario) ?? (LAB_SCENARIOS[0] as Scenario);
  return (
    <>
      <PageHeader title="Lab" about="The real engine, in your browser. Select a call to change it, or edit the policy.">
        <Select
          label="Scenario"
          options={LAB_SCENARIOS.map(({ id, title }) => [id, title] as const)}
          value={scenario.id}
          onChange={(scenario) => replace("lab", { scenario })}
        />
      </PageHeader>
      <Bench key={scenario.id} scenario={scenario} />
    </>
  );
}
