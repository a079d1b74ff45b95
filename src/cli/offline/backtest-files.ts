import { Analyzer } from "../../analysis/analyzer.ts";
import { Backtest } from "../../analysis/backtest.ts";
import type { Chain } from "../../analysis/types.ts";
import { jsonChanges, markdownChanges, textChanges, totalsLines } from "../render/changes.ts";
import { joinLines } from "../render/text.ts";
import { print } from "../terminal.ts";
import { loadPolicy, streamTraces } from "./read-inputs.ts";

export interface BacktestOptions {
  old: string[];
  new: string[];
  agent?: string;
  json?: boolean;
  markdown?: boolean;
}

export async function backtestFiles(files: string[], options: BacktestOptions): Promise<void> {
  const old = new Analyzer(loadPolicy(options.old));
  const next = new Analyzer(loadPolicy(options.new));
  const backtest = new Backtest();
  let view = options.json ? jsonChanges : textChanges;
  if (options.markdown) view = markdownChanges();
  const show = (olds: Chain[], news: Chain[]): string => {
    const changes = backtest.compare(olds, news);
    if (changes.length > 0) process.exitCode = 1;
    return changes.map(view.add).join("");
  };
  await streamTraces(files, (source, items) => show(old.push(source, items), next.push(source, items)), options.agent);
  await print(show(old.finish(), next.finish()) + view.end(backtest.totals));
  if (options.json) process.stderr.write(joinLines(totalsLines(backtest.totals)));
}
