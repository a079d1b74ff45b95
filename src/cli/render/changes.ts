/** The three forms of a backtest's result. */
import type { BacktestTotals, Change, Outcome } from "../../analysis/backtest.ts";
import { bold, dim } from "../terminal.ts";
import { jsonLine } from "./json.ts";
import { clipped, counted, DECISION_STYLE, joinLines, number, width, wrapped } from "./text.ts";

/** A comment on a pull request holds 65,536 characters. */
const MAX_MARKDOWN_CHARACTERS = 60_000;

export interface ChangesView {
  add(change: Change): string;
  end(totals: BacktestTotals): string;
}

export function totalsLines({
  chains,
  steps,
  stricter,
  looser,
  interruptedOld,
  interruptedNew,
}: BacktestTotals): string[] {
  const changed = stricter + looser;
  const scope = `${counted(chains, "chain")} (${counted(steps, "step")})`;
  return [
    changed === 0
      ? `No decision changes in ${scope}.`
      : `${counted(changed, "changed decision")} in ${scope}: ${number(looser)} looser, ${number(stricter)} stricter.`,
    `Chains interrupted: ${number(interruptedOld)} under the old policy, ${number(interruptedNew)} under the new.`,
  ];
}

export const jsonChanges: ChangesView = { add: jsonLine, end: () => "" };

const stepName = ({ id, tool }: Change): string => (id === undefined ? "prompt" : `${id} ${tool ?? "checkpoint"}`);

function outcomeText({ decision, codes }: Outcome): string {
  return DECISION_STYLE[decision](decision) + (codes.length > 0 ? ` (${clipped(codes.join(", "), 200)})` : "");
}

export const textChanges: ChangesView = {
  add: (change) =>
    joinLines([
      `${change.direction.padEnd(8)}  ${bold(clipped(change.chain, 120))}  ${clipped(stepName(change), 100)}`,
      ...[
        `${outcomeText(change.old)} → ${outcomeText(change.new)}`,
        ...wrapped(clipped(change.message ?? "", 600), width() - 10).map(dim),
      ].map((line) => " ".repeat(10) + line),
      "",
    ]),
  end: (totals) => joinLines(totalsLines(totals)),
};

/** In a code span nothing links, mentions or embeds. Only these characters could end the span or the cell. */
const codeSpan = (text: string): string =>
  `\`${clipped(text, 100).replace(/[`|]/g, (character) => (character === "|" ? "\\u{7c}" : "\\u{60}"))}\``;

const outcomeCell = ({ decision, codes }: Outcome): string => [`**${decision}**`, ...codes.map(codeSpan)].join(" ");

export function markdownChanges(): ChangesView {
  // Looser decisions come first: they are what a reviewer must not miss.
  const rows = { looser: [] as string[], stricter: [] as string[] };
  return {
    add(change) {
      const cells = [
        codeSpan(change.chain),
        codeSpan(stepName(change)),
        outcomeCell(change.old),
        outcomeCell(change.new),
      ];
      rows[change.direction].push(`| ${change.direction} | ${cells.join(" | ")} |`);
      return "";
    },
    end(totals) {
      const all = [...rows.looser, ...rows.stricter];
      let length = 0;
      const shown = all.filter((row) => {
        length += row.length + 1;
        return length <= MAX_MARKDOWN_CHARACTERS;
      });
      const lines = ["### Policy backtest", "", totalsLines(totals).join(" ")];
      if (all.length > 0) lines.push("", "| Change | Chain | Step | Old | New |", "|---|---|---|---|---|", ...shown);
      if (shown.length < all.length)
        lines.push("", `And ${number(all.length - shown.length)} more; \`--json\` lists them all.`);
      return joinLines(lines);
    },
  };
}
