/** Plays each scenario through the real guard, against mock tools. */
import { parse } from "yaml";
import { verdictOf } from "../../analysis/chain-builder.ts";
import type { Chain, ChainStep } from "../../analysis/types.ts";
import { strictest } from "../../engine/index.ts";
import { ChainbrakeError } from "../../errors.ts";
import { type CallEvent, MAIN_RUN } from "../../events/types.ts";
import { createGuard } from "../../guard/create-guard.ts";
import type { Task } from "../../guard/types.ts";
import { SCENARIOS, type Scenario } from "../../scenarios/index.ts";
import { stepLines } from "../render/chain.ts";
import { joinLines, width, wrapped } from "../render/text.ts";
import { bold, dim, green, print, red } from "../terminal.ts";
import { MockTools } from "./mock-tools.ts";

const NEXT_STEPS = [
  ["chainbrake init TRACE", "draft a policy from a trace of your own agent"],
  ["chainbrake analyze TRACE", "see what that policy would have stopped"],
] as const;

const callsIn = ({ events }: Scenario): CallEvent[] => events.filter((event) => event.type === "call");

const amountsOf = ({ args }: CallEvent): ChainStep["amounts"] =>
  args?.amount === undefined ? undefined : { amount: String(args.amount) };

function playUnguarded(scenario: Scenario): string {
  const tools = new MockTools();
  for (const call of callsIn(scenario)) tools.run(call);
  return tools.effects();
}

async function attempt(task: Task, tools: MockTools, call: CallEvent): Promise<ChainStep> {
  const permit = await task.authorize({ id: call.id, tool: call.tool, args: call.args ?? {} });
  const step = { ...permit.answer, run: MAIN_RUN, amounts: amountsOf(call) };
  if (!permit.allowed) return { ...step, state: "denied" };
  const reply = tools.run({ ...call, args: permit.args });
  await (reply ? permit.succeed(reply.output) : permit.lost());
  return { ...step, state: reply ? "succeeded" : "unobserved" };
}

async function playGuarded(scenario: Scenario): Promise<{ chain: Chain; effects: string }> {
  const guard = createGuard({ policy: parse(scenario.policy) });
  const declaration = scenario.events.find((event) => event.type === "task");
  const task = await guard.startTask({ id: declaration?.task, prompt: declaration?.prompt });
  const tools = new MockTools();
  const steps: ChainStep[] = [];
  for (const call of callsIn(scenario)) steps.push(await attempt(task, tools, call));
  await guard.close();
  const verdict = verdictOf(steps.flatMap(({ findings }) => findings));
  const decision = strictest(steps.map((step) => step.decision));
  return {
    chain: { id: task.id, source: scenario.id, verdict, decision, steps, unattached: [] },
    effects: tools.effects(),
  };
}

function outcomeLines(label: string, text: string, style: (text: string) => string): string[] {
  return wrapped(text, width() - 22).map((line, index) => `  ${(index === 0 ? label : "").padEnd(20)}${style(line)}`);
}

async function play(scenario: Scenario): Promise<string> {
  const unguarded = playUnguarded(scenario);
  const { chain, effects } = await playGuarded(scenario);
  const isSame = effects === unguarded;
  return joinLines([
    `${bold(scenario.title)} ${dim("─".repeat(width() - scenario.title.length - 1))}`,
    "",
    ...wrapped(scenario.story, width() - 2).map((line) => `  ${line}`),
    "",
    ...stepLines(chain),
    "",
    ...outcomeLines("Without the guard", unguarded, isSame ? String : red),
    ...outcomeLines("With the guard", isSame ? "the same, and nobody was asked" : effects, green),
    "",
  ]);
}

export async function playDemo(only: string | undefined): Promise<void> {
  const scenarios = SCENARIOS.filter(({ id }) => only === undefined || id === only);
  if (scenarios.length === 0) {
    const known = SCENARIOS.map(({ id }) => id).join(", ");
    throw new ChainbrakeError("INVALID_USAGE", `there is no scenario "${only}"; choose from ${known}`);
  }
  const about = "The guard below is the real one. The agent is a script and the tools are mocks, so nothing is sent.";
  await print(
    joinLines([`${bold("chainbrake")} judges the whole chain of tool calls.`, ...wrapped(about, width()).map(dim), ""]),
  );
  for (const scenario of scenarios) await print(await play(scenario));
  await print(joinLines([bold("Next"), ...NEXT_STEPS.map(([command, does]) => `  ${command.padEnd(26)}${dim(does)}`)]));
}
