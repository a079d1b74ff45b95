import { Network, ShieldCheck, ShieldOff } from "lucide-react";
import { Fragment } from "react";
import useSWR from "swr";
import type { CapabilityView, ReachView } from "../../src/console/types.ts";
import type { CapabilityKind } from "../../src/reach/types.ts";
import { amount, capitalised, number } from "../lib/format.ts";
import { link, type Params } from "../lib/route.ts";
import { Badge, Codes } from "../ui/badges.tsx";
import { Empty, Loaded, Notice, PageHeader } from "../ui/screens.tsx";
import { Text } from "../ui/text.tsx";
import { Picture } from "./picture.tsx";

const MOST_NAMES = 4;

const MEANINGS: Record<CapabilityKind, string> = {
  theft: "can read untrusted text, read private data, and reach outside.",
  "secret leak": "can read a secret, and reach outside.",
  "unbounded spend": "can pay, again and again.",
  "bulk export": "can read private data, and move it in bulk.",
};

function Names({ names }: { names: string[] }) {
  const first = <Text mono>{names.slice(0, MOST_NAMES).join(", ")}</Text>;
  if (names.length <= MOST_NAMES) return first;
  return (
    <details className="names">
      <summary>
        {first} <span className="mention">and {number(names.length - MOST_NAMES)} more</span>
      </summary>
      <Text mono>{names.slice(MOST_NAMES).join(", ")}</Text>
    </details>
  );
}

const Cover = ({ covered }: { covered: boolean }) => (
  <Badge tone={covered ? "allow" : "block"} icon={covered ? ShieldCheck : ShieldOff}>
    {covered ? "Covered" : "Not covered"}
  </Badge>
);

function Details({ capability }: { capability: CapabilityView }) {
  const { kind, agent, parts, chain, each, finding, covered, remove } = capability;
  return (
    <section className="card stack close" aria-label="Capability">
      <header>
        <div className="row spread">
          <h2 className="large">{capitalised(kind)}</h2>
          <Cover covered={covered} />
        </div>
        <p className="quiet">
          <Text>{agent ?? "The agent"}</Text> {MEANINGS[kind]}
        </p>
      </header>
      <dl className="facts">
        {Object.entries(parts).map(([part, tools]) => (
          <Fragment key={part}>
            <dt>{capitalised(part)}</dt>
            <dd>
              <Names names={tools} />
            </dd>
          </Fragment>
        ))}
        <dt>Shortest chain</dt>
        <dd>
          <Text mono>{chain}</Text>
          {each !== undefined && `, at ${amount(String(each))} each`}
        </dd>
        <dt>The guard finds</dt>
        <dd>
          {finding ? (
            <span className="row">
              <Codes codes={[...new Set([finding.code, finding.rule])]} /> ({finding.decision.replace("_", " ")})
            </span>
          ) : (
            "Nothing. Add a limit or a rule."
          )}
        </dd>
        <dt>To close, remove</dt>
        <dd>
          <Names names={remove} />
        </dd>
      </dl>
    </section>
  );
}

function Capabilities({ reach, chosen }: { reach: ReachView; chosen: number }) {
  const { capabilities, nodes } = reach;
  const selected = capabilities[chosen] ?? capabilities[0];
  if (!nodes.some(({ kind }) => kind === "tool")) return <Empty icon={Network} title="The policy names no tool" />;
  if (!selected) {
    return (
      <>
        <Notice tone="allow">No agent's rights combine into a theft, a leak, a spend or a bulk export.</Notice>
        <Picture reach={reach} />
      </>
    );
  }
  return (
    <div className="master">
      <ul className="picks" aria-label="Composite capabilities">
        {capabilities.map((capability, index) => (
          <li key={link("reach", { show: String(index) })}>
            <a
              className="choice"
              href={link("reach", { show: String(index) })}
              aria-current={capability === selected || undefined}
            >
              <span className="row spread">
                <strong>{capitalised(capability.kind)}</strong>
                <Cover covered={capability.covered} />
              </span>
              <span className="quiet small">
                <Text>{capability.agent ?? capability.chain}</Text>
              </span>
            </a>
          </li>
        ))}
      </ul>
      <div className="stack">
        <Details capability={selected} />
        <Picture reach={reach} capability={selected} />
      </div>
    </div>
  );
}

export function ReachPage({ params }: { params: Params }) {
  return (
    <>
      <PageHeader title="Reach" about="What the policy's narrow rights combine into, before anything runs." />
      <Loaded read={useSWR<ReachView>("console/reach")}>
        {(reach) => <Capabilities reach={reach} chosen={Number(params.show)} />}
      </Loaded>
    </>
  );
}
