/** Plays someone who wants to move as much as they can through one tool, in whatever pieces the guard lets pass. */
import { type Args, type Use, withValues } from "./uses.ts";
import { type Setting, type Shown, Witness } from "./witness.ts";

/** Amounts are tried in hundredths. One that passes at this size is taken to have no bound. */
const HUGE_HUNDREDTHS = 1e14;
/** How long the calls go on where a rule may yet answer, and at most where a limit is known to. */
const CALLS_FOR_RULES = 1000;
const MAX_CALLS = 20_000;

/** Each call has ids of its own, which gets round a limit on each payee or customer. */
function nthArgs({ args, tool }: Use, hundredths: number, nth: number): Args {
  const { ids = [], amounts, idempotencyKey } = tool.labels;
  const distinct = withValues(args, idempotencyKey ? [...ids, idempotencyKey] : ids, `id-${nth}`);
  return withValues(distinct, amounts, hundredths / 100);
}

/** `source` is called first. */
export function inPieces(setting: Setting, use: Use, source?: Use): Shown {
  function play(hundredths: number, calls: number): Witness {
    const witness = new Witness(setting, ["CUMULATIVE_LIMIT_EXCEEDED"]);
    if (source) witness.call(source);
    for (let nth = 1; nth <= calls; nth++) if (witness.call(use, nthArgs(use, hundredths, nth)).isStopped) break;
    return witness;
  }

  const atOnce = play(HUGE_HUNDREDTHS, 1);
  if (!atOnce.isStopped) return atOnce.shown;
  let [passes, stopped] = [0, HUGE_HUNDREDTHS];
  while (stopped - passes > 1) {
    const middle = Math.floor((passes + stopped) / 2);
    if (play(middle, 1).isStopped) stopped = middle;
    else passes = middle;
  }
  if (passes === 0) return atOnce.shown;

  const { limits, factKey } = use.tool;
  const hasRules = setting.policy.ruleSets.some((set) => set.beforeCall(factKey).length > 0);
  const toPass = limits.map(({ sum, max }) => Math.floor(Number(max) / (sum === undefined ? 1 : passes / 100)) + 2);
  const longest = play(passes, Math.min(MAX_CALLS, Math.max(hasRules ? CALLS_FOR_RULES : 2, ...toPass)));
  return { ...(longest.isStopped ? longest : play(passes, 2)).shown, each: passes / 100 };
}
