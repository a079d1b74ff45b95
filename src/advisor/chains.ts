/** Advice on recorded chains: each call is asked about as it would have been live. */
import { Readable } from "node:stream";
import { conclude } from "../analysis/chain-builder.ts";
import type { Chain, ChainStep } from "../analysis/types.ts";
import { type Advisor, isWorthAsking } from "./advisor.ts";
import { MAX_STEPS_SHOWN, type ToolNames } from "./briefing.ts";
import { withAdvice } from "./finding.ts";

/** Few enough for a model on one machine to answer in time. */
const QUESTIONS_AT_ONCE = 4;

type Question = [call: ChainStep, earlier: ChainStep[]];

function* questionsIn(chains: Chain[]): Iterable<Question> {
  for (const { steps } of chains) {
    const calls = steps.filter(({ tool }) => tool !== undefined);
    for (const [index, call] of calls.entries()) {
      if (isWorthAsking(call)) yield [call, calls.slice(Math.max(0, index - MAX_STEPS_SHOWN), index)];
    }
  }
}

/** Adds the model's findings to the chains. */
export async function adviseChains(advisor: Advisor, nameOf: ToolNames, chains: Chain[]): Promise<void> {
  const ask = async ([call, earlier]: Question): Promise<void> => {
    call.advice = await advisor(call, earlier, nameOf);
  };
  await Readable.from(questionsIn(chains)).forEach(ask, { concurrency: QUESTIONS_AT_ONCE });
  for (const chain of chains) {
    chain.steps = chain.steps.map((step) => withAdvice(step, step.advice));
    conclude(chain);
  }
}
