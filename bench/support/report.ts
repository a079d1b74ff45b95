export interface Target {
  atMost?: number;
  atLeast?: number;
}

const round = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 4 });

/** Prints one figure, and whether it meets its target. */
export function report(name: string, value: number, { atMost, atLeast }: Target = {}): void {
  const bound = atMost ?? atLeast;
  const met = value <= (atMost ?? Infinity) && value >= (atLeast ?? -Infinity);
  const verdict = bound === undefined ? "" : `${atMost === undefined ? "≥" : "≤"} ${bound}: ${met ? "met" : "MISSED"}`;
  console.log(`  ${name.padEnd(72)} ${round(value).padStart(10)}  ${verdict}`.trimEnd());
}

/** The shortest of several runs of `work`, in milliseconds. */
export async function bestOf(runs: number, work: () => unknown): Promise<number> {
  let best = Infinity;
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}
