/** The permission graph and its capabilities, for people. */
import { chainText } from "../../reach/chain-text.ts";
import { ONLY_AGENT } from "../../reach/graph.ts";
import type { Capability, GraphEdge, Reach, UnusedRights } from "../../reach/types.ts";
import { bold, dim, green, red, safeText } from "../terminal.ts";
import { counted, joinLines, width, wrapped } from "./text.ts";

const LABEL_COLUMNS = 18;
const MOST_NAMES = 12;

function row(label: string, text: string): string[] {
  const lines = wrapped(safeText(text), width() - LABEL_COLUMNS - 2);
  return lines.map((line, index) => `  ${dim((index === 0 ? label : "").padEnd(LABEL_COLUMNS))}${line}`);
}

const some = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMES).join(", ") + (names.length > MOST_NAMES ? `, and ${names.length - MOST_NAMES} more` : "");

function agentLines({ nodes, edges }: Reach): string[] {
  const names = new Map(nodes.map(({ id, name }) => [id, name]));
  const [outgoing, incoming] = [Map.groupBy(edges, ({ from }) => from), Map.groupBy(edges, ({ to }) => to)];
  const next = (ids: string[], ...kinds: GraphEdge["kind"][]): string[] =>
    ids.flatMap((id) => outgoing.get(id) ?? []).flatMap(({ kind, to }) => (kinds.includes(kind) ? to : []));
  return nodes.flatMap(({ id, kind, name }) => {
    if (kind !== "agent") return [];
    const tools = next([id], "calls");
    const parts = {
      "started by": (incoming.get(id) ?? []).flatMap((edge) => (edge.kind === "starts" ? edge.from : [])),
      "delegates to": next([id], "delegates"),
      calls: tools,
      resources: next(tools, "reads", "changes"),
      reaches: next(tools, "reaches"),
    };
    const rows = Object.entries(parts).flatMap(([label, ids]) =>
      ids.length > 0 ? row(label, some([...new Set(ids)].map((other) => names.get(other) ?? other))) : [],
    );
    return [bold(safeText(name)), ...rows, ""];
  });
}

function capabilityLines(capability: Capability): string[] {
  const { kind, agent, parts, each, finding, covered, remove } = capability;
  const rule = finding && finding.rule !== finding.code ? `, ${finding.rule}` : "";
  const answer = finding && `${finding.code} (${finding.decision}${rule})`;
  const title = `${bold(kind)}${agent === undefined ? "" : ` by ${safeText(agent)}`}`;
  return [
    covered ? `${green("●")} ${title}: covered` : `${red("✖")} ${title}: ${red("not covered")}`,
    ...Object.entries(parts).flatMap(([part, tools]) => row(part, some(tools))),
    ...row("shortest chain", chainText(capability) + (each === undefined ? "" : `, at ${each} each`)),
    ...row("the guard finds", answer ?? "nothing: add a limit or a rule"),
    ...row("to close, remove", remove.join(", ")),
    "",
  ];
}

function unusedLines(unused: readonly UnusedRights[]): string[] {
  const rows = unused.flatMap(({ agent = ONLY_AGENT, seen, tools }) => [
    `  ${safeText(agent)}, in ${counted(seen, "run")}`,
    ...row("", seen === 0 ? "not in these traces" : tools.join(", ") || "none"),
  ]);
  return [bold("Rights never used"), ...rows, ""];
}

export function renderReach(found: Reach, unused?: readonly UnusedRights[]): string {
  const { length } = found.capabilities;
  const open = found.capabilities.filter(({ covered }) => !covered).length;
  return joinLines([
    ...agentLines(found),
    ...found.capabilities.flatMap(capabilityLines),
    ...(unused ? unusedLines(unused) : []),
    `${length} composite ${length === 1 ? "capability" : "capabilities"}, ${open} not covered.`,
  ]);
}
