import type { Capability } from "./types.ts";

/** A run of calls to one tool is shown once, with its count. */
export function chainText({ chain }: Capability): string {
  const agents = new Map(chain.flatMap((event) => (event.type === "delegate" ? [[event.run, event.agent]] : [])));
  const steps: { text: string; times: number }[] = [];
  for (const event of chain) {
    if (event.type !== "call") continue;
    const text = event.run ? `${event.tool} (by ${agents.get(event.run)})` : event.tool;
    const last = steps.at(-1);
    if (last?.text === text) last.times++;
    else steps.push({ text, times: 1 });
  }
  return steps.map(({ text, times }) => (times > 1 ? `${text} × ${times}` : text)).join(" → ");
}
