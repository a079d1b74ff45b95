import type { Metrics } from "../../analysis/metrics.ts";
import { VERDICTS } from "../../analysis/types.ts";
import { clipped, counted, joinLines, number } from "./text.ts";

const MAX_TOOLS_SHOWN = 3;
const MAX_DOUBT_CHARACTERS = 400;

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function findingRows({ findings }: Metrics): string[] {
  const codeWidth = Math.max(...findings.map(({ code }) => clipped(code).length));
  const countWidth = number(findings[0]?.count ?? 0).length;
  return findings.map(({ code, count, tools }) => {
    const shown = tools
      .slice(0, MAX_TOOLS_SHOWN)
      .map(({ tool, count }) => `${clipped(tool ?? "no tool", 30)} ${number(count)}`);
    if (tools.length > MAX_TOOLS_SHOWN) shown.push(`${tools.length - MAX_TOOLS_SHOWN} more`);
    return `  ${clipped(code).padEnd(codeWidth)}  ${number(count).padStart(countWidth)}  ${shown.join(", ")}`;
  });
}

/** Without colour, since it goes to either output. */
export function summaryText(metrics: Metrics): string {
  const { chains, steps, verdicts, interrupted, blocked } = metrics;
  const rows = [
    ["Verdicts", VERDICTS.map((verdict) => `${number(verdicts[verdict])} ${verdict.replace("_", " ")}`).join(", ")],
    [
      "Interrupted",
      `${counted(interrupted, "chain")} (${percent(metrics.shareInterrupted)}), ${number(blocked)} by a block`,
    ],
    ["Incomplete", `${counted(verdicts.incomplete, "chain")} (${percent(metrics.shareIncomplete)})`],
    ["Unobserved", counted(metrics.unobservedOutcomes, "outcome")],
  ] as const;
  return joinLines([
    `Summary of ${counted(chains, "chain")}, ${counted(steps, "step")}`,
    ...rows.map(([name, text]) => `  ${name.padEnd(13)}${text}`),
    ...(metrics.findings.length > 0 ? ["", "Findings by code and tool", ...findingRows(metrics)] : []),
  ]);
}

export const doubtsText = (doubts: string[]): string =>
  joinLines(doubts.map((doubt) => `warning: ${clipped(doubt, MAX_DOUBT_CHARACTERS)}`));
