/** Draws one chain for people. */
import type { Chain, ChainStep, Verdict } from "../../analysis/types.ts";
import { type Finding, type Standing, stops } from "../../engine/index.ts";
import { type Label, MAIN_RUN } from "../../events/types.ts";
import type { Decision } from "../../policy/types.ts";
import { blue, bold, cyan, dim, green, magenta, red, yellow } from "../terminal.ts";
import { findingLines } from "./finding.ts";
import { clipped, counted, DECISION_MARK, DECISION_STYLE, joinLines, width } from "./text.ts";

/** A longer chain shows only its ends, its findings and their causes. */
const FOLD_ABOVE_STEPS = 16;
const MAX_EXPLAINED_STEPS = 10;
const MAX_EXPLAINED_FINDINGS = 5;
const MAX_AMOUNTS_SHOWN = 2;
const MAX_LANES = 4;

const VERDICT_STYLE: Record<Verdict, (text: string) => string> = {
  within_rules: green,
  at_risk: red,
  incomplete: yellow,
};
const verdictText = (verdict: Verdict): string => verdict.replace("_", " ");

const LABEL_STYLE: Record<Label, (text: string) => string> = { private: blue, untrusted: magenta, secret: red };

const CHOOSERS: Partial<Record<Standing, string>> = {
  internal: "internal",
  scope: "in scope",
  user: "user's choice",
  result: "vouched",
  link: "vouched",
  reviewer: "approved",
  reader: "a reader",
  author: "the author",
};

const DECIDED: Record<Decision, [stopped: string, otherwise: string]> = {
  allow: ["noted", "noted"],
  warn: ["warning", "warning"],
  require_approval: ["held for approval", "would need approval"],
  block: ["blocked", "would be blocked"],
};

/** A call that already ran was not stopped, and one that is planned has not been yet. */
function decisionText(decision: Decision, state: ChainStep["state"]): string {
  const ran = state !== undefined && state !== "proposed" && state !== "denied";
  const text = DECIDED[decision][state === "denied" ? 0 : 1];
  return ran ? text.replace("would be", "would have been").replace("would need", "would have needed") : text;
}

/** The labels that each step was the first to bring, as later steps saw them. */
function labelsByStep({ steps }: Chain): Map<string, Set<Label>> {
  const labels = new Map<string, Set<Label>>();
  for (const { lineage } of steps) {
    for (const { step, fact } of lineage) {
      if (fact in LABEL_STYLE) labels.set(step, (labels.get(step) ?? new Set<Label>()).add(fact as Label));
    }
  }
  return labels;
}

function stepsToShow({ steps }: Chain, unfolded: boolean): Set<ChainStep> {
  if (unfolded || steps.length <= FOLD_ABOVE_STEPS) return new Set(steps);
  const flagged = steps.filter(({ findings }) => findings.length > 0);
  const stopsFirst = [...flagged.filter(({ decision }) => decision !== "warn"), ...flagged];
  const explained = stopsFirst.slice(0, MAX_EXPLAINED_STEPS);
  const causes = explained.flatMap(({ findings }) => findings.flatMap((finding) => finding.causes.slice(0, 4)));
  const ids = new Set(causes.map(({ step }) => step));
  return new Set([...steps.slice(0, 2), ...explained, ...steps.filter(({ id }) => ids.has(id)), ...steps.slice(-1)]);
}

function depthOf({ parents }: Chain, run: string): number {
  let depth = 0;
  for (let at = run; at !== MAIN_RUN && depth < MAX_LANES; at = parents?.get(at) ?? MAIN_RUN) depth++;
  return depth;
}

const lanes = (depth: number): string => `  ${dim("│ ".repeat(depth))}`;
const labelTexts = (labels: Iterable<Label> = []): string[] =>
  Array.from(labels, (label) => LABEL_STYLE[label](`+${label}`));
const idText = ({ id }: ChainStep): string => clipped(id, 14);
const toolText = ({ tool }: ChainStep): string => clipped(tool ?? "checkpoint", 36);

function destinationText({ destinations = [] }: ChainStep): string[] {
  const shown = destinations.find(({ standing }) => standing === "unknown") ?? destinations[0];
  if (!shown) return [];
  const chooser = CHOOSERS[shown.standing];
  const others = destinations.length > 1 ? ` and ${destinations.length - 1} more` : "";
  return [`→ ${clipped(shown.shown, 40)}${chooser ? dim(` (${chooser})`) : ""}${others}`];
}

const amountTexts = ({ amounts = {} }: ChainStep): string[] =>
  Object.entries(amounts)
    .slice(0, MAX_AMOUNTS_SHOWN)
    .map(([name, amount]) => clipped(`${name} ${amount}`, 30));

function foldLine(hidden: ChainStep[]): string {
  const flagged = hidden.filter(({ findings }) => findings.length > 0).length;
  const note = flagged > 0 ? `, ${flagged} with findings (--all shows them)` : "";
  return dim(`  ⋮ ${counted(hidden.length, "more step")}${note}`);
}

/** Beside a stop, mere warnings are only named. */
function explanation(step: ChainStep, columns: number, unfolded: boolean): string[] {
  const isMinor = ({ decision }: Finding): boolean => !unfolded && stops(step.decision) && !stops(decision);
  const minor = new Set(step.findings.filter(isMinor).map(({ code }) => clipped(code)));
  const major = step.findings.filter((finding) => !isMinor(finding));
  const lines = major
    .slice(0, unfolded ? undefined : MAX_EXPLAINED_FINDINGS)
    .flatMap((finding) => findingLines(finding, columns, decisionText(finding.decision, step.state)));
  if (!unfolded && major.length > MAX_EXPLAINED_FINDINGS) {
    lines.push(dim(`and ${counted(major.length - MAX_EXPLAINED_FINDINGS, "more finding")} (--all shows them)`));
  }
  if (minor.size > 0) lines.push(dim(`also warns: ${[...minor].join(", ")}`));
  return lines;
}

/** The steps of a chain, each with its findings under it. */
export function stepLines(chain: Chain, unfolded = false): string[] {
  const shown = stepsToShow(chain, unfolded);
  const labels = labelsByStep(chain);
  let [idWidth, nameWidth] = [0, 0];
  for (const step of shown) {
    idWidth = Math.max(idWidth, idText(step).length);
    nameWidth = Math.max(nameWidth, toolText(step).length + 2 * depthOf(chain, step.run));
  }
  const lines = labels.has("prompt") ? [`  ${dim("○ prompt")}  ${labelTexts(labels.get("prompt")).join(" ")}`] : [];
  let hidden: ChainStep[] = [];
  let run = MAIN_RUN;
  for (const step of chain.steps) {
    if (!shown.has(step)) {
      hidden.push(step);
      continue;
    }
    if (hidden.length > 0) lines.push(foldLine(hidden));
    hidden = [];
    const depth = depthOf(chain, step.run);
    if (step.run !== run && depth > 0) {
      const title = [cyan(`sub-agent ${clipped(step.run)}`), ...labelTexts(labels.get(`delegate:${step.run}`))];
      lines.push(`${lanes(depth - 1)}${dim("├─╮")} ${title.join("  ")}`);
    }
    run = step.run;
    const style = DECISION_STYLE[step.decision];
    const cells = [
      `${style(DECISION_MARK[step.decision])} ${dim(idText(step).padEnd(idWidth))}`,
      bold(toolText(step).padEnd(nameWidth - 2 * depth)),
      (step.state === "unobserved" ? yellow : dim)((step.state ?? "").padEnd(10)),
      ...amountTexts(step),
      ...destinationText(step),
      ...labelTexts(labels.get(step.id)),
    ];
    lines.push(lanes(depth) + cells.join("  "));
    const explained = explanation(step, width() - 2 * depth - 6, unfolded);
    for (const line of explained) lines.push(`${lanes(depth)}${style("┃")}   ${line}`);
  }
  return lines;
}

export function drawChain(chain: Chain, unfolded = false): string {
  const place = chain.line === undefined ? chain.source : `${chain.source}:${chain.line}`;
  const isPlan = chain.steps.length > 0 && chain.steps.every(({ state }) => (state ?? "proposed") === "proposed");
  const about = [`${isPlan ? "a plan of " : ""}${counted(chain.steps.length, "step")}`, clipped(place, 200)];
  if (chain.tenant !== undefined) about.unshift(`tenant ${clipped(chain.tenant)}`);
  const unattached = unfolded ? chain.unattached : chain.unattached.slice(0, MAX_EXPLAINED_STEPS);
  return joinLines([
    `${bold(clipped(chain.id, 120))}  ${VERDICT_STYLE[chain.verdict](verdictText(chain.verdict))}`,
    dim(about.join(" · ")),
    ...stepLines(chain, unfolded),
    ...unattached.flatMap((finding) =>
      findingLines(finding, width() - 6).map((line) => `  ${DECISION_STYLE[finding.decision]("┃")}   ${line}`),
    ),
    "",
  ]);
}
