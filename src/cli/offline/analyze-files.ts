import { writeFileSync } from "node:fs";
import { openAdvisor, toolNamesOf } from "../../advisor/advisor.ts";
import { adviseChains } from "../../advisor/chains.ts";
import { Analyzer } from "../../analysis/analyzer.ts";
import { doubtsAbout, SeenArguments } from "../../analysis/label-doubts.ts";
import { type Metrics, Tally } from "../../analysis/metrics.ts";
import type { Chain } from "../../analysis/types.ts";
import { stops } from "../../engine/index.ts";
import { ChainbrakeError } from "../../errors.ts";
import { readPolicy } from "../../files/read-policy.ts";
import { checkAdvisorOptions } from "../../guard/shapes.ts";
import { compilePolicy } from "../../policy/compile.ts";
import { type AdvisorFlags, advisorOptionsOf } from "../advisor-options.ts";
import { policyPaths } from "../options.ts";
import { drawChain } from "../render/chain.ts";
import { chainLine } from "../render/json.ts";
import { doubtsText, summaryText } from "../render/summary.ts";
import { counted } from "../render/text.ts";
import { dim, print } from "../terminal.ts";
import { streamTraces } from "./read-inputs.ts";

export interface AnalyzeOptions extends AdvisorFlags {
  policy?: string[];
  json?: boolean;
  all?: boolean;
  agent?: string;
  summaryJson?: string;
}

/** Up to this many chains are all drawn. Of more, only those with findings are. */
const FEW_CHAINS = 5;

interface View {
  add(chain: Chain): string;
  end(): string;
}

const jsonView: View = { add: chainLine, end: () => "" };

function drawnView(all: boolean): View {
  let seen = 0;
  let leftOut = 0;
  const undecided: Chain[] = [];
  const drawIfFlagged = (chain: Chain): string => {
    if (chain.verdict !== "within_rules") return drawChain(chain);
    leftOut++;
    return "";
  };
  return {
    add(chain) {
      if (all) return drawChain(chain, true);
      undecided.push(chain);
      return ++seen > FEW_CHAINS ? undecided.splice(0).map(drawIfFlagged).join("") : "";
    },
    end() {
      const note = `Not drawn: ${counted(leftOut, "chain")} within the rules. --all draws every chain.`;
      return undecided.map((chain) => drawChain(chain)).join("") + (leftOut > 0 ? `${dim(note)}\n\n` : "");
    },
  };
}

function writeMetrics(path: string, metrics: Metrics): void {
  try {
    writeFileSync(path, `${JSON.stringify(metrics, null, 2)}\n`);
  } catch (error) {
    throw new ChainbrakeError("INVALID_USAGE", `cannot write the summary: ${(error as Error).message}`);
  }
}

export async function analyzeFiles(files: string[], options: AnalyzeOptions): Promise<void> {
  const advisorOptions = advisorOptionsOf(options);
  if (advisorOptions) checkAdvisorOptions(advisorOptions);
  const advisor = advisorOptions && (await openAdvisor(advisorOptions));
  const document = readPolicy(policyPaths(options.policy));
  const policy = compilePolicy(document);
  const toolNames = toolNamesOf(document, policy);
  const analyzer = new Analyzer(policy);
  const view = options.json ? jsonView : drawnView(options.all === true);
  const tally = new Tally();
  const show = async (chains: Chain[]): Promise<string> => {
    if (advisor) await adviseChains(advisor, toolNames, chains);
    let text = "";
    for (const chain of chains) {
      tally.add(chain);
      if (stops(chain.decision)) process.exitCode = 1;
      text += view.add(chain);
    }
    return text;
  };
  const seen = new SeenArguments(document);
  await streamTraces(
    files,
    (source, items) => {
      for (const item of items) if (item.kind === "event") seen.note(item.event);
      return show(analyzer.push(source, items));
    },
    options.agent,
  );
  await print((await show(analyzer.finish())) + view.end());
  const metrics = tally.metrics();
  (options.json ? process.stderr : process.stdout).write(summaryText(metrics));
  process.stderr.write(doubtsText([...doubtsAbout(document), ...seen.doubts()]));
  if (options.summaryJson !== undefined) writeMetrics(options.summaryJson, metrics);
}
